package io.hedgerow.internal.mencius;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Ballot;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class BallotRangesTest {
    private static final int OWNERS = 3;
    private static final int TURNS = 20;

    @Test
    void agreesWithABallotPerSlotAndJoinsNeighbours() {
        SplittableRandom random = new SplittableRandom(1);
        for (int run = 0; run < 200; run++) {
            BallotRanges map = new BallotRanges(OWNERS);
            Ballot[] model = new Ballot[OWNERS * (TURNS + 1)];
            for (int step = 0; step < 15; step++) {
                int owner = random.nextInt(OWNERS);
                int first = random.nextInt(TURNS);
                Range range = new Range(owner + OWNERS * first, owner + OWNERS * random.nextInt(first, TURNS));
                Ballot ballot = new Ballot(1 + random.nextInt(3), 1);
                map.put(range, ballot);
                for (long slot = range.from(); slot < range.to(); slot += OWNERS) model[(int) slot] = ballot;
            }
            for (int slot = 0; slot < OWNERS * TURNS; slot++) {
                BallotRange span = map.at(slot);
                assertThat(span == null ? null : span.ballot()).isEqualTo(model[slot]);
                if (span != null) assertThat(model[(int) span.range().to()]).isNotEqualTo(span.ballot());
            }
        }
    }

    @Test
    void keepsASpanUntilItsLastSlotIsDropped() {
        BallotRanges map = new BallotRanges(OWNERS);
        map.put(new Range(1, 10), Ballot.ZERO);
        map.dropThrough(6);
        assertThat(map.overlapping(new Range(7, 13))).hasSize(1);
        map.dropThrough(7);
        assertThat(map.all()).isEmpty();
    }
}
