package io.hedgerow.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.CoreFuzzer;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

/** Random faults, from fixed seeds. For a longer search, set {@code -Dseeds}. */
class RaftFuzzTest {
    private static final int SEEDS = Integer.getInteger("seeds", 100);

    @Test
    void staysSafeAndRecovers() {
        Map<String, Long> events = new CoreFuzzer<>(new Raft()).run(0, SEEDS);

        assertThat(events)
                .containsKeys(
                        "raft.truncated",
                        "raft.suffix_discarded",
                        "raft.catch_up",
                        "raft.quorum_lost",
                        "raft.transfer",
                        "raft.relayed",
                        "raft.quiet",
                        "harness.snapshot_installed");
    }

    @Test
    void staysSafeAndRecoversWhileTheVotersChange() {
        Map<String, Long> events = new CoreFuzzer<>(new Raft())
                .sometimes(RaftFuzzTest::changeVoters)
                .run(0, SEEDS);

        assertThat(events).containsKeys("raft.joint_inherited", "raft.configuration_truncated", "raft.leader_removed");
    }

    private static void changeVoters(CoreCluster<Message, Committed> cluster, RandomGenerator random) {
        long member = 1 + random.nextInt(cluster.members().size());
        List<Long> from = cluster.host(member).agreed().voters().members();
        List<Long> to =
                cluster.members().stream().filter(any -> random.nextInt(3) > 0).toList();
        if (cluster.host(member).isVoter()) cluster.on(member, core -> core.changeVoters(from, to));
    }
}
