package io.hedgerow.internal.quepaxa;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.CoreFuzzer;
import io.hedgerow.internal.consensus.Tuning;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RandomRunsTest {
    private static final long SEEDS = Long.getLong("seeds", 80);
    private static final long FIRST_SEED = Long.getLong("firstSeed", 0);

    @Test
    void staysSafeAndLiveUnderRandomFaultsAtAnyHedgingDelay() {
        long[] delays = {Tuning.MEASURED, Tuning.MEASURED, Tuning.MEASURED, 0, 1_000_000, 200_000_000};
        Map<String, Long> events = new CoreFuzzer<>(new QuePaxa())
                .setUp((cluster, random) ->
                        cluster.tuning(Clusters.tuning(delays[random.nextInt(delays.length)], random.nextInt(4) != 0)))
                .run(FIRST_SEED, FIRST_SEED + SEEDS);

        assertThat(events)
                .containsKeys(
                        Events.FAST_PATH,
                        Events.SLOW_PATH,
                        Events.LEARNED_FROM_ECHOES,
                        Events.LATER_ROUND,
                        Events.STEP_CATCH_UP,
                        Events.RESEND,
                        Events.BODY_NEEDED,
                        Events.SPREAD,
                        Events.HEDGE,
                        Events.GAP_FILLED,
                        Events.PLEA,
                        Events.SLOT_LOST,
                        Events.TAKEOVER,
                        Events.HANDOVER);
    }
}
