package io.hedgerow.internal.group.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.group.apply.Marks.Mark;
import io.hedgerow.internal.group.apply.Marks.Span;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

class HashTrailTest {
    private static final long END = 1_000_000;

    /** Every trail is cut into the same batches, of one to {@code largestBatch} commands. */
    private static Marks walk(long durablePosition, long confirmed, int largestBatch, LongUnaryOperator replyAt) {
        HashTrail trail = new HashTrail();
        trail.open(0, durablePosition);
        trail.confirm(confirmed);
        SplittableRandom sizes = new SplittableRandom(1);
        for (long position = 0; position < END; ) {
            for (long end = Math.min(END, position + 1 + sizes.nextInt(largestBatch)); position < end; ) {
                if (++position > durablePosition) trail.replied(position, replyAt.applyAsLong(position));
            }
            trail.mark(position, Mark.NO_DIGEST);
        }
        return trail.marks();
    }

    @Test
    void marksStayFewHoweverLongTheHistory() {
        assertThat(walk(0, END, 1, position -> 1).list()).hasSizeLessThan(40);
        assertThat(walk(0, 0, 1, position -> 1).list()).hasSizeLessThan(1000);
    }

    @Test
    void aRecentDifferenceIsPlacedExactlyAndAnOldOneClosely() {
        Marks right = walk(0, 0, 1, position -> 1);
        long recent = END - 101;
        assertThat(right.compare(walk(0, 0, 1, position -> position == recent ? 2 : 1))
                        .difference())
                .isEqualTo(new Difference(recent - 1, recent, true));

        long old = END - 100_001;
        Difference found = right.compare(walk(0, 0, 1, position -> position == old ? 2 : 1))
                .difference();
        assertThat(found.after()).isBetween(old - 2000, old - 1);
        assertThat(found.by()).isBetween(old, old + 2000);
    }

    @Test
    void twoRepliesThatChangePlacesAreADifferenceEvenAfterThinning() {
        Marks one = walk(0, END, 50, position -> position == 5 ? 2 : 1);
        Marks other = walk(0, END, 50, position -> position == 6 ? 2 : 1);
        assertThat(one.compare(other).difference()).isNotNull();
    }

    @Test
    void aTrailThatBeganLaterAgreesOnlyOverWhatItSaw() {
        Marks.Comparison result =
                walk(0, 0, 50, position -> position).compare(walk(777_777, 0, 50, position -> position));
        Span agreed = result.agreed();
        assertThat(result.difference()).isNull();
        assertThat(agreed.from()).isBetween(777_777L, 790_000L);
        assertThat(agreed.through()).isEqualTo(END);
    }
}
