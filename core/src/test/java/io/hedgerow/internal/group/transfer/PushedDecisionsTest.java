package io.hedgerow.internal.group.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.group.base.Bench;
import io.hedgerow.internal.history.Decision;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PushedDecisionsTest {
    private static List<Decision> slots(long... slots) {
        return LongStream.of(slots)
                .mapToObj(slot -> Bench.decision(slot, Bench.batch(2, slot)))
                .toList();
    }

    @Test
    void whatComesEarlyWaitsForThePrefixAndIsTakenOnceUpToAGap() {
        PushedDecisions pushed = new PushedDecisions(Long.MAX_VALUE);
        pushed.add(slots(5, 6, 7));
        pushed.add(slots(6, 7, 9));

        assertThat(pushed.takeAfter(3)).isEmpty();
        assertThat(pushed.takeAfter(5)).extracting(Decision::slot).containsExactly(6L, 7L);
        assertThat(pushed.takeAfter(7)).isEmpty();
        assertThat(pushed.takeAfter(8)).extracting(Decision::slot).containsExactly(9L);
    }

    @Test
    void theOldestGoWhenItIsFull() {
        PushedDecisions pushed =
                new PushedDecisions(2L * slots(1).get(0).value().sizeBytes());
        pushed.add(slots(5, 6, 7));

        assertThat(pushed.takeAfter(4)).isEmpty();
        assertThat(pushed.takeAfter(5)).extracting(Decision::slot).containsExactly(6L, 7L);
    }
}
