package io.hedgerow.sim.scenario;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.util.List;

/** A leader and master that stays connected, and does not get better. Random runs heal all before they demand progress. */
class SickMemberTest {
    private static final int BUDGET = 1 << 20;

    private SimulatedCluster cluster;
    private SimulatedMember sick;

    private void start(Protocol protocol) {
        cluster = Script.builder()
                .stateMachine("tally", Tally::new)
                .allowTinyLimits()
                .memoryBudget(BUDGET)
                .start();
        cluster.createGroup("t", GroupOptions.of("tally").withProtocol(protocol).withMaster(ofSeconds(2)));
        sick = cluster.member("a");
        cluster.await(group("a").master().handOver("a"));
        if (protocol != Protocol.MENCIUS) cluster.await(group("a").transferLeadership("a"));
        cluster.await(group("a").submit(Tally.ONE));
    }

    private Group group(String member) {
        return cluster.member(member).group("t");
    }

    /** Sends several times what the sick member may hold, and then demands the usual pace. */
    private void assertTheOthersGoOn() {
        for (int i = 0; i < 100; i++)
            cluster.await(group(i % 2 == 0 ? "b" : "c").submit(new byte[40_000]));
        cluster.runFor(ofSeconds(10));

        long start = cluster.nanoTime();
        for (int i = 0; i < 20; i++) {
            cluster.await(group("b").submit(Tally.ONE));
            assertThat(Tally.valueOf(cluster.await(group("c").query(Tally.ONE))))
                    .isEqualTo(102 + i);
        }
        assertThat(ofNanos(cluster.nanoTime() - start)).isLessThan(ofSeconds(2));
        assertThat(List.of("b", "c")).anyMatch(member -> group(member).master().isMine());
        assertThat(sick.meters().values().get("hedgerow.memory.bytes use undecided"))
                .isLessThan(BUDGET);
    }

    @OnEveryProtocol
    void itsReplicaHasHalted(Protocol protocol) {
        start(protocol);
        sick.stateMachine("t", Tally.class).onApply = () -> {
            throw new IllegalStateException("only here");
        };

        assertTheOthersGoOn();
        assertThat(cluster.await(group("a").status()).state()).isEqualTo(GroupStatus.State.HALTED);
    }

    @OnEveryProtocol
    void itsStateMachineHangs(Protocol protocol) {
        start(protocol);
        sick.stateMachine("t", Tally.class).onApply = () -> cluster.spend(ofHours(1));

        assertTheOthersGoOn();
    }

    @OnEveryProtocol
    void itsDiskHangs(Protocol protocol) {
        start(protocol);
        sick.disk().syncLatency(ofHours(1));

        assertTheOthersGoOn();
    }

    @OnEveryProtocol
    void itsDiskIsFullAndItSaysSo(Protocol protocol) {
        start(protocol);
        sick.disk().fill();

        assertTheOthersGoOn();
        assertThat(cluster.await(group("a").status()).detail()).contains("disk is full");
        assertThatThrownBy(() -> cluster.await(group("a").submit(Tally.ONE))).hasMessageContaining("disk is full");

        sick.disk().freeSpace();
        cluster.runFor(ofMillis(500));
        assertThat(Tally.valueOf(cluster.await(group("a").query(Tally.ONE)))).isGreaterThanOrEqualTo(121);
    }
}
