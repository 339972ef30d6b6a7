package io.hedgerow.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.CoreFuzzer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

/** Random faults, from fixed seeds. For a longer search, set {@code -Dseeds}. */
class RaftFuzzTest {
    private static final int SEEDS = Integer.getInteger("seeds", 100);

    @Test
    void staysSafeAndRecovers() {
        Set<String> events = run(new CoreFuzzer<>(new Raft()));

        assertThat(events)
                .contains(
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
        Set<String> events = run(new CoreFuzzer<>(new Raft()).sometimes(RaftFuzzTest::changeVoters));

        assertThat(events).contains("raft.joint_inherited", "raft.configuration_truncated", "raft.leader_removed");
    }

    /** Also demands that each cluster ends with no timer set, and returns the events reached. */
    private static Set<String> run(CoreFuzzer<Message, CommittedState> fuzzer) {
        Set<String> events = new TreeSet<>();
        for (long seed = 0; seed < SEEDS; seed++) {
            CoreCluster<Message, CommittedState> cluster = fuzzer.run(seed);
            // The preferred leader waits up to 64 timeouts before it claims the lead.
            cluster.heal().advance(Duration.ofSeconds(140));
            for (long member : cluster.members()) {
                assertThat(cluster.host(member).hasTimer())
                        .as("seed %d: %d has a timer", seed, member)
                        .isFalse();
                events.addAll(cluster.host(member).events().keySet());
            }
        }
        return events;
    }

    private static void changeVoters(CoreCluster<Message, CommittedState> cluster, RandomGenerator random) {
        long member = 1 + random.nextInt(cluster.members().size());
        List<Long> from = cluster.host(member).agreed().voters().members();
        List<Long> to =
                cluster.members().stream().filter(any -> random.nextInt(3) > 0).toList();
        if (cluster.host(member).isVoter()) cluster.on(member, core -> core.changeVoters(from, to));
    }
}
