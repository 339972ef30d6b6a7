package io.hedgerow.sim.scenario;

import static io.hedgerow.sim.scenario.Quirky.PLAIN;
import static io.hedgerow.sim.scenario.Quirky.RISKY;
import static io.hedgerow.sim.scenario.QuirkyCluster.GROUP;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import org.junit.jupiter.api.Test;

/** A skip waits for the voters that have not reached the command only if they can get there by themselves. */
class SkipWithQuorumsTest {
    @Test
    void theHalfThatHasNoGrantIsNotWaitedFor() {
        QuirkyCluster test = twoSites();
        test.member("b").stop();
        test.group("a").submit(RISKY);
        test.pass(2);
        test.member("b").start();
        assertSkips(test, "a", "b");
    }

    @Test
    void norIsItOnceTheGrantedHalfHasSealedBehindTheCommand() {
        QuirkyCluster test = twoSites();
        test.member("b").stop();
        test.send("a", PLAIN);
        test.member("a").disk().syncLatency(ofMillis(20));
        test.member("a").computer().threadDelay(ofMillis(3));
        test.member("b").start();
        test.cluster.runFor(ofMillis(28)); // so that the command goes just before the seal
        test.group("a").submit(RISKY);
        test.cluster.runFor(ofMillis(25));
        test.cluster.link("a", "b").block();
        test.pass(6);
        test.cluster.heal();
        test.pass(2);
        assertThat(test.status("a").configuration())
                .isGreaterThan(test.status("b").configuration());

        test.cluster.await(test.member("a").node().skipCommand(GROUP, 3));
        test.pass(4);

        test.assertServing(2, "a", "b");
    }

    @Test
    void anIdleHalfThatCouldGetAGrantIsMadeToTryTheCommand() {
        QuirkyCluster test = twoSites();
        test.cluster.link("b", "a").delay(ofMillis(20));
        test.cluster.await(test.group("a").transferLeadership("a"));
        test.pass(1);
        test.group("a").submit(RISKY);
        test.cluster.runFor(ofMillis(10));
        test.cluster.link("a", "b").block();
        test.pass(6);
        test.cluster.heal();
        test.pass(2);
        assertThat(test.status("b").decidedPosition()).isEqualTo(1);
        test.assertRejected(test.member("a").node().skipCommand(GROUP, 2), "yet to try it");
        test.pass(2);
        test.assertNotServing("b", "position 2");
        assertSkips(test, "a", "b");
    }

    @Test
    void aCommitQuorumThatCannotElectALeaderIsNotWaitedFor() {
        QuirkyCluster test = new QuirkyCluster(
                QuirkyCluster.options(Protocol.MULTI_PAXOS).withCommitQuorum(2),
                builder -> builder.members(4),
                quirks -> quirks.allergic = true);
        test.send("a", PLAIN);
        test.cluster.await(test.group("a").transferLeadership("a"));
        test.cluster.isolate("a", "b");
        test.group("a").submit(RISKY);
        test.pass(6);
        test.cluster.heal();
        assertSkips(test, "a", "b", "c", "d");
    }

    private static QuirkyCluster twoSites() {
        QuirkyCluster test = new QuirkyCluster(
                QuirkyCluster.options(Protocol.MULTI_PAXOS),
                builder -> builder.members("a", "b").witness("w"),
                quirks -> quirks.allergic = true);
        test.send("a", PLAIN);
        test.pass(1);
        return test;
    }

    private static void assertSkips(QuirkyCluster test, String... voters) {
        test.pass(2);
        test.cluster.await(test.member("a").node().skipCommand(GROUP, 2));
        test.pass(2);
        test.assertServing(1, voters);
    }
}
