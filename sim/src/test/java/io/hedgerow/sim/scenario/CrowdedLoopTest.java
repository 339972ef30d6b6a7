package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Many busy groups on one loop. */
class CrowdedLoopTest {
    private static final int GROUPS = 120;

    @OnEveryProtocol
    void loadMakesBatchesLargerAndMovesNoLeader(Protocol protocol) {
        SimulatedCluster cluster = start(protocol, 2);
        List<Group> groups = groupsOn(cluster.member("a"));
        long batchesBefore = work(cluster, "batches");
        long trialsBefore = cluster.events().getOrDefault("quepaxa.trial", 0L);

        List<CompletableFuture<Result>> calls = new ArrayList<>();
        for (int round = 0; round < 400; round++) {
            for (Group group : groups) calls.add(group.submit(Tally.ONE));
            cluster.runFor(ofMillis(3));
        }
        calls.forEach(cluster::await);

        assertThat(work(cluster, "batches") - batchesBefore).isLessThan(calls.size() / 4);
        assertThat(cluster.events().getOrDefault("quepaxa.trial", 0L)).isEqualTo(trialsBefore);
    }

    @Test
    void groupsThatCannotDecideDoNotHoldUpOneThatCan() {
        SimulatedCluster cluster = Script.builder()
                .loopBatches(1)
                .stateMachine("tally", Tally::new)
                .stateMachine(
                        "broken elsewhere", (member, group) -> member.name().equals("a") ? new Tally() : null)
                .start();
        SimulatedMember member = cluster.member("a");
        Group sound = cluster.await(member.node().createGroup("sound", "tally"));
        for (int index = 0; index < 4; index++) {
            Group stuck = cluster.await(member.node().createGroup("stuck" + index, "broken elsewhere"));
            cluster.runFor(ofMillis(100));
            stuck.submit(Tally.ONE);
        }
        cluster.runFor(ofMillis(1));

        CompletableFuture<Result> write = sound.submit(Tally.ONE);
        cluster.runFor(ofSeconds(1));
        assertThat(write).isCompleted();
        assertThat(member.meters().count("batch.waited_in_line")).isPositive();
    }

    private static SimulatedCluster start(Protocol protocol, int loopBatches) {
        SimulatedCluster cluster = Script.builder()
                .segmentBytes(1 << 20)
                .loopBatches(loopBatches)
                .stateMachine("tally", Tally::new)
                .start();
        for (int index = 0; index < GROUPS; index++)
            cluster.createGroup("g" + index, GroupOptions.of("tally").withProtocol(protocol));
        groupsOn(cluster.member("a")).forEach(group -> cluster.await(group.submit(Tally.ONE)));
        return cluster;
    }

    private static List<Group> groupsOn(SimulatedMember member) {
        return IntStream.range(0, GROUPS)
                .mapToObj(index -> member.group("g" + index))
                .toList();
    }

    private static long work(SimulatedCluster cluster, String unit) {
        return cluster.member("a").meters().values().get("hedgerow.work unit " + unit);
    }
}
