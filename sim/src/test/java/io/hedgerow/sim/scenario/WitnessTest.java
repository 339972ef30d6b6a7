package io.hedgerow.sim.scenario;

import static io.hedgerow.sim.scenario.Refereed.awaitWhole;
import static io.hedgerow.sim.scenario.Refereed.staysOpen;
import static io.hedgerow.sim.scenario.Refereed.twoSites;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus.State;
import io.hedgerow.api.Master;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.internal.check.CheckedCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Two sites and a witness go on through the loss of any one of the three. */
class WitnessTest {
    private static final Duration FAILOVER = ofSeconds(3);

    @OnProtocolsWithWitness
    void writesGoOnAfterAnyOneIsKilledAndAfterItReturnsAndAnotherIs(Protocol protocol) {
        Script script = twoSites(protocol);
        int round = 0;
        for (String victim : List.of("a", "b", "w", "a", "w", "b", "a")) {
            String survivor = victim.equals("a") ? "b" : "a";
            script.member(victim).kill();
            assertServesInTime(script, survivor);
            assertThat(script.status(survivor).state()).isEqualTo(victim.equals("w") ? State.SERVING : State.DEGRADED);
            script.cluster.createGroup("made-meanwhile-" + round++, Script.ledger(protocol));
            script.member(victim).start();
            awaitWhole(script);
            assertThat(script.status(survivor).state()).isEqualTo(State.SERVING);
        }
        assertThat(script.read("a")).isEqualTo(script.read("b")).isEqualTo(8);
    }

    @OnProtocolsWithWitness
    void eitherSiteOfTwoVotersCanFallSilentUnderLoad(Protocol protocol) {
        Script script = Refereed.script(
                Script.ledger(protocol),
                builder -> builder.members(4)
                        .zones("east", "west")
                        .witness("w")
                        .eachLink(link -> link.delay(ofMillis(5))));
        for (List<String> order : List.of(List.of("a", "c", "b", "d"), List.of("b", "d", "a", "c"))) {
            awaitWhole(script);
            Load load = script.load(ofMillis(100), order.get(2), order.get(3));
            script.cluster.isolate(order.get(0), order.get(1)).runFor(ofSeconds(4));
            assertThat(script.status(order.get(3)).state()).isEqualTo(State.DEGRADED);
            script.cluster.heal();
            awaitWhole(script);
            assertThat(load.finish()).isLessThan(FAILOVER);
        }
    }

    @OnProtocolsWithWitness
    void aSurvivorRestartsAloneWithTheWitnessAndLaterWithoutIt(Protocol protocol) {
        Script script = twoSites(protocol);
        script.cluster.members().forEach(SimulatedMember::crash);
        script.member("w").start();
        script.member("b").start();
        assertServesInTime(script, "b");
        script.runFor(ofSeconds(1));
        script.member("w").crash();
        script.member("b").crash().start();
        assertServesInTime(script, "b");
    }

    @Test
    void aGrantOutlivesTheTrimmingOfTheLog() {
        Script script = Refereed.script(
                Script.ledger(Protocol.QUEPAXA),
                builder -> Script.shortLog(builder.members("a", "b").witness("w")));
        script.member("b").crash();
        script.write("a", 400);
        script.member("w").crash();
        script.runFor(ofSeconds(5));
        assertThat(script.status("a").firstKeptPosition()).isGreaterThan(200);
        script.member("a").crash().start();
        assertServesInTime(script, "a");
        script.member("b").start();
        awaitWhole(script);
        assertThat(script.read("b")).isEqualTo(402);
    }

    @Test
    void aLearnersCallsMakeAnIdleVoterAsk() {
        Script script = twoSites(Protocol.MULTI_PAXOS);
        script.join("l", Member.Role.LEARNER);
        awaitWhole(script);
        script.member("a").crash();
        assertServesInTime(script, "l");
    }

    @OnProtocolsWithWitness
    void theMasterPassesToTheOtherSiteAndNoLeaseReadIsStale(Protocol protocol) {
        Script script = twoSites(Script.ledger(protocol).withLeaseReads(ofSeconds(2)));
        for (String member : List.of("a", "b")) script.checked.watchMaster(script.member(member), script.group(member));
        Master master = script.group("a").master();
        script.await(master.handOver("a"));
        script.cluster.runUntil(master::isMine).isolate("a");
        script.write("b");
        assertThat(master.isMine()).isFalse();
        assertThat(staysOpen(script, script.query("a", Consistency.LEASE))).isTrue();
        assertThat(script.group("b").master().isMine()).isTrue();
    }

    @Test
    void idleGroupsNeverAskAndBusyOnesShareTheWitnessesSyncs() {
        Script script = twoSites(Protocol.QUEPAXA);
        List<Group> groups = new ArrayList<>();
        for (int i = 0; i < 50; i++)
            groups.add(script.await(script.member("a").node().createGroup("g" + i, CheckedCluster.LEDGER)));
        awaitWhole(script);
        Disk disk = script.member("w").disk().syncLatency(ofMillis(5));
        script.member("b").crash();
        script.runFor(ofSeconds(6));
        assertThat(script.count("a", "witness.asked")).isZero();
        assertThat(script.status("a").state()).isEqualTo(State.DEGRADED);

        long syncs = disk.syncs();
        groups.stream()
                .map(group -> script.checked.submit(script.member("a"), group, 16))
                .toList()
                .forEach(script::await);
        assertThat(script.count("w", "witness.granted")).isEqualTo(50);
        assertThat(disk.syncs() - syncs).isLessThan(10);
        assertThat(disk.usedBytes()).isLessThan(64 << 10);
    }

    @Test
    void losingTheGrantedHalfStopsTheGroupUntilItReturns() {
        Script script = twoSites(Protocol.RAFT);
        script.member("b").crash();
        long written = script.write("a");
        script.member("a").crash();
        script.member("b").start();
        CompletableFuture<Result> read = script.query("b", Consistency.LINEARIZABLE);
        assertThat(staysOpen(script, read)).isTrue();
        assertThat(script.status("b").state()).isEqualTo(State.NO_MAJORITY);
        assertThat(script.status("b").detail()).contains("only [a]");
        script.member("a").start();
        assertThat(script.read("b")).isEqualTo(written);
    }

    @Test
    void withoutTheWitnessHalfIsNotEnough() {
        Script script = twoSites(Protocol.QUEPAXA);
        script.member("w").crash();
        script.member("b").crash();
        CompletableFuture<Result> write = script.submit("a");
        assertThat(staysOpen(script, write)).isTrue();
        assertThat(script.status("a").detail()).contains("nor the witness 'w'");
        script.member("w").start();
        assertThat(script.await(write).position()).isEqualTo(2);
    }

    @Test
    void aVoterWithAFullDiskCountsAsLostAndIsNotTakenBackUntilItHasRoom() {
        Script script = twoSites(Protocol.MULTI_PAXOS);
        script.member("b").disk().fill();
        for (int i = 0; i < 400 && script.count("a", "witness.asked") == 0; i++) script.write("a");
        assertThat(script.status("a").state()).isEqualTo(State.DEGRADED);
        script.runFor(ofSeconds(5));
        assertThat(script.count("a", "epoch.sealed")).isZero();
        script.member("b").disk().freeSpace();
        awaitWhole(script);
        assertThat(script.read("b")).isEqualTo(script.read("a"));
    }

    static void assertServesInTime(Script script, String member) {
        long start = script.cluster.nanoTime();
        assertThat(script.write(member)).isEqualTo(script.read(member));
        assertThat(Duration.ofNanos(script.cluster.nanoTime() - start)).isLessThan(FAILOVER);
    }
}
