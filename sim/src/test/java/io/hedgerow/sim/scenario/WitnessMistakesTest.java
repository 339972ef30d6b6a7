package io.hedgerow.sim.scenario;

import static io.hedgerow.sim.scenario.Refereed.awaitWhole;
import static io.hedgerow.sim.scenario.Refereed.staysOpen;
import static io.hedgerow.sim.scenario.Refereed.twoSites;
import static io.hedgerow.sim.scenario.WitnessTest.assertServesInTime;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus.State;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The ways in which a witness could let both halves decide, or neither. */
class WitnessMistakesTest {
    @Test
    void aGrantThatCouldNotBeSyncedIsNotGiven() {
        Script script = twoSites(Protocol.QUEPAXA);
        script.member("w").disk().fill();
        script.cluster.cut("a", "b");
        assertThat(staysOpen(script, script.submit("a"))).isTrue();
        assertThat(script.count("a", "witness.asked")).isPositive();

        script.member("w").crash().disk().freeSpace();
        script.cluster.cut("a", "w");
        script.member("w").start();
        assertThat(script.write("b")).isEqualTo(2);
    }

    @Test
    void whenTheSitesAreCutApartOnlyTheFirstToAskGoesOn() {
        Script script = twoSites(Protocol.MULTI_PAXOS);
        // The witness's news of the first grant is still on its way when b asks.
        script.cluster.link("w", "b").delay(ofMillis(700));
        script.runFor(ofSeconds(3));
        script.cluster.cut("a", "b");
        CompletableFuture<Result> second = script.submit("b");
        assertThat(script.write("a")).isEqualTo(2);
        assertThat(staysOpen(script, second)).isTrue();
        assertThat(script.count("b", "witness.asked")).isPositive();
        script.cluster.heal();
        assertThat(script.await(second).position()).isEqualTo(3);
    }

    @Test
    void aGrantEndsWithItsEpoch() {
        Script script = twoSites(Protocol.RAFT);
        script.member("b").crash();
        script.write("a");
        script.member("b").start();
        awaitWhole(script);

        script.cluster.isolate("a");
        assertThat(staysOpen(script, script.submit("a"))).isTrue();
        assertThat(script.write("b")).isEqualTo(3);
    }

    @Test
    void aWitnessThatLostItsTableAnswersForNoEpochThatNamedIt() {
        Script script = twoSites(Protocol.QUEPAXA);
        script.cluster.isolate("b");
        script.write("a");
        script.member("w").crash();
        script.damage("w", "grants");
        script.cluster.heal().isolate("a");
        script.member("w").start();
        CompletableFuture<Result> rival = script.submit("b");
        script.runFor(ofSeconds(2));
        assertThat(staysOpen(script, rival)).isTrue();
        assertThat(script.write("a")).isEqualTo(3);
    }

    @Test
    void aVoterSyncsTheSealBeforeItAsksInTheNextEpoch() {
        Script script = twoSites(Protocol.MULTI_PAXOS);
        script.cluster.createGroup("other", Script.ledger(Protocol.MULTI_PAXOS));
        Group other = script.member("a").group("other");
        script.await(other.transferLeadership("a"));
        script.checked.submit(script.member("a"), other, 16);
        script.lead("b");
        script.cluster.link("b", "a").delay(ofMillis(50));
        script.group("b").switchProtocol(Protocol.RAFT);
        script.cluster.runUntil(() -> script.count("b", "epoch.sealed") > 0);
        // The other group's vote keeps the disk of a busy while a learns of the seal.
        script.member("a").disk().syncLatency(ofSeconds(10));
        script.checked.submit(script.member("a"), other, 16);
        script.cluster.runUntil(() -> script.count("a", "epoch.sealed") > 0);
        script.member("b").crash();
        script.runFor(ofSeconds(2));
        assertThat(script.count("a", "witness.asked")).isPositive();

        script.member("a").crash().disk().syncLatency(ofMillis(1));
        script.member("a").start();
        assertServesInTime(script, "a");
    }

    @Test
    void aRequestThatArrivesLateFindsItsEpochSealed() {
        Script script = twoSites(Protocol.QUEPAXA);
        script.cluster.link("a", "w").delay(ofMillis(700));
        script.runFor(ofSeconds(3));
        script.cluster.link("a", "b").resetConnections();
        script.cluster.cut("a", "b");
        CompletableFuture<Result> write = script.submit("a");
        script.cluster.runUntil(() -> script.count("a", "witness.asked") > 0).runFor(ofMillis(20));
        script.cluster.heal();
        for (String voter : List.of("a", "b")) script.cluster.link("w", voter).block();
        script.await(write);
        script.runFor(ofSeconds(3));
        assertThat(script.count("w", "witness.granted")).isPositive();
        assertThat(script.count("a", "witness.grant_learned")).isZero();
        assertThat(script.status("b").state()).isEqualTo(State.SERVING);

        script.member("a").crash();
        script.cluster.heal();
        assertServesInTime(script, "b");
    }

    @Test
    void votersThatRestartHearOfAGrantWhoseAskerHasDied() {
        Script script = Refereed.script(
                Script.ledger(Protocol.QUEPAXA), builder -> builder.members(4).witness("w"));
        awaitWhole(script);
        List.of("c", "d").forEach(name -> script.member(name).crash());
        script.submit("a");
        script.cluster.runUntil(() -> script.count("w", "witness.granted") > 0);
        List.of("a", "b").forEach(name -> script.member(name).crash());
        for (String name : List.of("b", "c", "d")) {
            // A slow start has the link to the witness up before the groups are open.
            script.member(name).computer().stalls(0.3, ofMillis(30));
            script.member(name).start();
        }
        awaitWhole(script);
        script.member("b").crash();
        assertServesInTime(script, "c");
    }

    @Test
    void aVoterAndTheWitnessAreNoQuorumSoEveryWriteIsInBothSites() {
        Script script = twoSites(Protocol.MULTI_PAXOS);
        script.lead("a");
        script.cluster.link("a", "b").delay(ofMillis(200));
        long written = script.write("a");
        script.member("a").crash();
        script.cluster.cut("a", "b");
        script.checked.wipe(script.member("a"));
        assertThat(script.read("b")).isEqualTo(written);
    }
}
