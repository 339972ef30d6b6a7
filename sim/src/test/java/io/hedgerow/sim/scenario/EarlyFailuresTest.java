package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A command throws in an EPaxos group that applies commands before they have a position. The steward is a. */
class EarlyFailuresTest {
    private static final List<String> ALL = List.of("a", "b", "c");

    /** Each member has written one command before the one that throws. */
    private static final long POSITION = 4;

    private final QuirkyCluster test = new QuirkyCluster(
            QuirkyCluster.options(Protocol.EPAXOS).withOutOfOrderCommit(),
            builder -> builder.electionTimeout(ofMillis(200))
                    .eachLink(link -> link.delay(ofMillis(10)).jitter(Duration.ZERO)),
            quirks -> quirks.allergic = true);
    private final SimulatedCluster cluster = test.cluster;

    EarlyFailuresTest() {
        cluster.await(test.group("a").transferLeadership("a"));
        for (String member : ALL) test.send(member, Quirky.PLAIN);
        test.pass(1);
    }

    /** While the steward is down no cut comes for half a timeout, so the new writes are ready long before one. */
    @Test
    void aCommandThatThrowsEarlyEverywhereHasAPositionAfterARestartUnderLoad() {
        test.group("b").submit(Quirky.RISKY_COMMUTING);
        cluster.runFor(ofMillis(15));
        for (String member : ALL) test.group(member).submit(Quirky.COMMUTING);
        test.pass(1);
        for (String member : ALL) test.assertNotServing(member, "ahead of its turn");

        List.of("b", "c").forEach(member -> test.member(member).restart());
        for (String member : List.of("b", "c")) test.group(member).submit(Quirky.COMMUTING);
        test.pass(3);
        test.member("a").restart();
        assertThat(List.of("b", "c"))
                .anyMatch(member -> test.status(member).detail().contains("at position"));
        assertThat(List.of("b", "c"))
                .noneMatch(member -> test.status(member).detail().contains("ahead of its turn"));
    }

    /** The command is b's, which hears nothing until a has recovered it and cut, and so meets it in its turn. */
    @Test
    void aMemberThatMissedTheCutDoesNotApplyASkippedCommandEarly() {
        cluster.link("a", "b").block();
        cluster.link("c", "b").block();
        test.group("b").submit(Quirky.RISKY_COMMUTING);
        cluster.runUntil(() -> test.events("epaxos.cut") > 0);
        cluster.runFor(ofMillis(15));
        cluster.link("a", "c").block();
        cluster.link("c", "a").delay(ofMillis(50));
        CompletableFuture<Result> behindIt = test.group("c").submit(Quirky.COMMUTING);
        cluster.runFor(ofMillis(20));
        cluster.link("a", "c").resetConnections();
        cluster.link("c", "b").resetConnections();
        cluster.link("c", "a").delay(ofMillis(10));
        cluster.heal().runFor(ofSeconds(2));
        for (String member : List.of("a", "b")) test.assertNotServing(member, "position " + POSITION);
        assertThat(test.status("c").decidedPosition()).isEqualTo(POSITION - 1);

        cluster.await(test.member("a").node().skipCommand(QuirkyCluster.GROUP, POSITION));
        cluster.await(behindIt);
        test.assertServing(4, "a", "b", "c");
    }
}
