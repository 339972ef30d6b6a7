package io.hedgerow.internal.link;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class QueueLimitTest {
    private static final long MEBIBYTE = 1 << 20;

    private static final int BULK = 4096;

    private final QueueLimit limit = new QueueLimit();
    private long given;
    private long queued;

    @Test
    void aSlowLinkThatIsOfferedTooMuchHoldsAboutASecondAndStillTakesSmallFrames() {
        run(100, MEBIBYTE / 2, MEBIBYTE / 10);
        assertThat(queued).isBetween(MEBIBYTE / 4, MEBIBYTE);
        assertThat(limit.admits(2 * MEBIBYTE, 100)).isTrue();
    }

    @Test
    void aFastLinkKeepsItsWholeQueueThoughItIsNeverEmpty() {
        run(100, 5 * MEBIBYTE, 4 * MEBIBYTE);
        assertThat(limit.admits(QueueLimit.MOST_BYTES, BULK)).isTrue();
    }

    @Test
    void aLinkThatHasDrainedTakesABurstAgain() {
        run(20, MEBIBYTE, 0);
        run(1, 0, Long.MAX_VALUE);
        assertThat(limit.admits(QueueLimit.MOST_BYTES, BULK)).isTrue();
    }

    private void run(int ticks, long offeredPerTick, long carriedPerTick) {
        for (int tick = 0; tick < ticks; tick++) {
            long taken = limit.admits(queued, BULK) ? offeredPerTick : 0;
            given += taken;
            queued = Math.max(0, queued + taken - carriedPerTick);
            limit.tick(given, queued);
        }
    }
}
