package io.hedgerow.sim.scenario;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Master;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Mistakes that Paxos libraries have made around the protocol: with masters, checkpoints and trimming. */
class MultiPaxosMistakesTest {
    private static final Duration LEASE = ofSeconds(1);
    private static final GroupOptions PLAIN =
            GroupOptions.of(CheckedCluster.LEDGER).withProtocol(Protocol.MULTI_PAXOS);

    private final CheckedCluster checked = new CheckedCluster(SimulatedCluster.withSeed(1)
                    .allowTinyLimits()
                    .memoryBudget(100_000)
                    .segmentBytes(4096)
                    .retention(20, ofHours(1), 1 << 30)
                    .catchUp(50_000, 1000))
            .snapshotBytes(50_000);
    private final SimulatedCluster cluster = checked.cluster().startAll();
    private final SimulatedMember a = cluster.member("a");
    private final SimulatedMember b = cluster.member("b");
    private final SimulatedMember c = cluster.member("c");

    @Test
    void replayingTheLogDoesNotReviveALease() {
        makeMaster(a, PLAIN.withMaster(LEASE));
        long written = write(a);
        cluster.runFor(LEASE.dividedBy(2)).isolate("a");
        Group reopened = a.kill().start().group("g");
        assertThat(cluster.await(reopened.barrier(Consistency.atLeast(written))))
                .isEqualTo(written);
        assertThat(cluster.tryRunUntil(reopened.master()::isMine, LEASE.multipliedBy(2)))
                .isFalse();
    }

    @Test
    void aHandOverThatTheMasterCannotHearWaitsForItsLeaseToEnd() {
        makeMaster(a, PLAIN.withMaster(LEASE.multipliedBy(10)));
        cluster.isolate("a");
        Master successor = b.group("g").master();
        successor.handOver("b");
        write(b);
        cluster.runFor(LEASE);
        assertThat(a.group("g").master().isMine()).isTrue();
        assertThat(successor.isMine()).isFalse();

        cluster.runUntil(successor::isMine);
        assertThat(a.group("g").master().isMine()).isFalse();
    }

    @Test
    void aSnapshotHoldsTheLeaseAndTheCommandsAtOneSlot() {
        makeMaster(a, PLAIN.withLeaseReads(LEASE));
        write(c);
        cluster.await(c.group("g").snapshot());
        cluster.await(b.group("g").master().handOver("b"));
        long written = write(c);
        Master.Tenure tenure = b.group("g").master().current().orElseThrow();

        assertThat(read(c.restart())).isEqualTo(written);
        assertThat(c.group("g").master().current()).contains(tenure);
    }

    @Test
    void aFloodOfWritesDoesNotStarveTheRenewals() {
        makeMaster(a, PLAIN.withMaster(LEASE));
        Group group = a.group("g");
        cluster.members().forEach(member -> member.disk().syncLatency(ofMillis(10)));
        for (int tick = 0; tick < 30; tick++) {
            for (int i = 0; i < 40; i++) checked.submit(a, group, 4000);
            assertThat(cluster.tryRunUntil(() -> !group.master().isMine(), ofMillis(70)))
                    .isFalse();
        }
        assertThat(checked.counts()).containsKeys("command.rejected", "command.acknowledged");
    }

    @Test
    void aMemberThatLosesPowerWhileFetchingASnapshotKeepsItsLogAndLaterMakesAMajority() {
        cluster.createGroup("g", PLAIN);
        long held = write(c);
        write(c);
        cluster.runFor(ofMillis(500));
        c.crash();
        long written = 0;
        for (int i = 0; i < 200; i++) written = write(a);
        cluster.runFor(ofSeconds(2));

        long before = c.computer().bytesReceived();
        c.start();
        cluster.runUntil(() -> c.computer().bytesReceived() > before + 20_000).isolate("c");
        Group reopened = c.restart().group("g");
        assertThat(cluster.await(reopened.barrier(Consistency.atLeast(held)))).isLessThan(written);

        a.crash();
        cluster.heal();
        assertThat(write(c)).isEqualTo(written + 1);
        // Its snapshot is now far ahead of the log that it had.
        assertThat(read(c.restart())).isEqualTo(written + 1);
    }

    private void makeMaster(SimulatedMember master, GroupOptions options) {
        cluster.createGroup("g", options);
        for (SimulatedMember member : cluster.members()) checked.watchMaster(member, member.group("g"));
        Master lease = master.group("g").master();
        cluster.await(lease.handOver(master.name()));
        cluster.runUntil(lease::isMine);
    }

    private long write(SimulatedMember member) {
        return cluster.await(checked.submit(member, member.group("g"), 16)).position();
    }

    private long read(SimulatedMember member) {
        return cluster.await(checked.query(member, member.group("g"), Consistency.LINEARIZABLE))
                .position();
    }
}
