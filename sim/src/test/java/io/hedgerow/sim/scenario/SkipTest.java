package io.hedgerow.sim.scenario;

import static io.hedgerow.sim.scenario.Quirky.PLAIN;
import static io.hedgerow.sim.scenario.Quirky.RISKY;
import static io.hedgerow.sim.scenario.QuirkyCluster.GROUP;
import static io.hedgerow.sim.scenario.QuirkyCluster.options;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.sim.SimulatedMember;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A command is skipped only if it has taken effect nowhere. */
class SkipTest {
    private static final List<String> ALL = List.of("a", "b", "c");

    private QuirkyCluster test;
    /** In a placed group, sessions take positions too. */
    private long riskyPosition;

    private void start(Protocol protocol, List<String> allergic) {
        test = new QuirkyCluster(protocol);
        for (String member : allergic) test.quirks(member).allergic = true;
        test.send("a", PLAIN);
    }

    private void sendRisky(String member) {
        test.group(member).submit(RISKY);
        test.pass(2);
    }

    private CompletableFuture<Void> skip(String member, long position) {
        return test.member(member).node().skipCommand(GROUP, position);
    }

    private void restartAll() {
        test.cluster.members().forEach(SimulatedMember::restart);
        test.pass(3);
    }

    @OnEveryProtocol
    void oneThatAnotherMemberAppliedIsNot(Protocol protocol) {
        start(protocol, List.of("c"));
        assertThat(test.send("a", RISKY)).isEqualTo(2);
        test.pass(1);
        test.assertRejected(skip("c", 2), "'a' has applied it", "Restart this member");
        test.assertRejected(skip("a", 2), "has not halted at position 2");
        test.assertServing(2, "a", "b");

        test.quirks("c").allergic = false;
        restartAll();
        test.assertServing(2, "a", "b", "c");
    }

    @Test
    void norWhileThoseThatAppliedItAreDownOrOnceTheyHaveBeenEmptied() {
        start(Protocol.QUEPAXA, List.of("b", "c"));
        sendRisky("a");
        test.member("a").stop();
        test.assertRejected(skip("c", 2), "'a' cannot be reached");

        test.member("a")
                .wipe()
                .join(List.of(test.member("b"), test.member("c")))
                .start();
        test.cluster.await(test.member("a").node().ready());
        test.pass(2);
        test.assertRejected(skip("c", 2), "came through", "removed or emptied");
    }

    @Test
    void norOneThatWasAcknowledgedAndThrowsOnlyWhenAFaultyReleaseReplaysIt() {
        start(Protocol.QUEPAXA, List.of());
        test.send("a", RISKY);
        test.pass(1);
        for (String member : ALL) test.quirks(member).allergic = true;
        restartAll();
        test.assertRejected(skip("b", 2), "may have applied it before it was restarted");
    }

    @Test
    void norOneThatFailedAtFirstAndWasAppliedByAReleaseInBetween() {
        start(Protocol.QUEPAXA, ALL);
        sendRisky("a");
        for (String member : ALL) test.quirks(member).allergic = false;
        restartAll();
        test.assertServing(2, "a");
        for (String member : ALL) test.quirks(member).allergic = true;
        restartAll();
        test.assertRejected(skip("b", 2), "may have applied it before it was restarted");
    }

    @Test
    void norOneThatWasAppliedOnlyWhereAReplicaIsBeingMovedAway() {
        List<String> holders = startPlaced(Protocol.QUEPAXA);
        test.quirks(holders.get(2)).allergic = false;
        sendRisky(holders.get(0));
        moveAwayFrom(holders.get(2));
        test.assertRejected(skip(holders.get(1), riskyPosition), "'" + holders.get(2) + "' has applied it");
    }

    @OnEveryProtocol
    void butAMoveThatTheHaltHoldsUpDoesNotPreventASkip(Protocol protocol) {
        List<String> holders = startPlaced(protocol);
        sendRisky(holders.get(0));
        moveAwayFrom(holders.get(0));
        test.cluster.await(skip(holders.get(1), riskyPosition));
        test.cluster.runUntil(() -> !test.member(holders.get(0)).isRunning());
        test.assertServing(1, holders.get(1), holders.get(2));
    }

    /** Starts a group with three replicas among four allergic members, and names those that have one. */
    private List<String> startPlaced(Protocol protocol) {
        test = new QuirkyCluster(
                QuirkyCluster.options(protocol).withReplicas(3),
                builder -> builder.members(4),
                quirks -> quirks.allergic = true);
        List<String> holders = test.cluster
                .await(test.member("a").node().cluster().placements())
                .get(0)
                .voters();
        riskyPosition = test.send(holders.get(0), PLAIN) + 1;
        return holders;
    }

    private void moveAwayFrom(String member) {
        test.member(member).node().cluster().remove(member); // it ends only when the move does
        test.pass(2);
    }

    @Test
    void norWhileAMemberRunsTheFirstRelease() {
        test = new QuirkyCluster(Protocol.QUEPAXA, "b");
        for (String member : ALL) test.quirks(member).allergic = true;
        sendRisky("a");
        test.assertRejected(skip("a", 1), "'b' runs a release that cannot say");
    }

    @OnEveryProtocol
    void oneThatFailsEverywhereIsSkippedEvenAfterRestarts(Protocol protocol) {
        start(protocol, ALL);
        sendRisky("a");
        restartAll();
        restartAll();
        test.cluster.await(skip("b", 2));
        test.pass(3);
        test.send("c", PLAIN);
        test.assertServing(2, "a", "b", "c");
        assertThat(test.member("a").disk().files()).noneMatch(file -> file.endsWith("-halt"));

        for (String member : ALL) test.quirks(member).allergic = false;
        restartAll();
        test.assertServing(2, "a", "b", "c");
        assertThat(test.events("state.differs")).isZero();
    }

    @Test
    void twoInARowAreSkippedInTurn() {
        start(Protocol.QUEPAXA, ALL);
        test.group("a").submit(RISKY);
        sendRisky("a");
        restartAll();
        for (long position = 2; position <= 3; position++) {
            test.cluster.await(skip("b", position));
            test.pass(2);
        }
        test.assertServing(1, "a", "b", "c");
    }

    @Test
    void aMemberThatMissedTheCommandNeedOnlyBeUp() {
        start(Protocol.QUEPAXA, ALL);
        test.member("c").stop();
        sendRisky("a");
        test.assertRejected(skip("a", 2), "'c' cannot be reached");
        test.member("c").start();
        test.cluster.await(skip("a", 2));
        test.pass(3);
        test.assertServing(1, "a", "b", "c");
    }

    @Test
    void aSkipThatIsDecidedLateDoesNotUndoWhatAMendedMachineAppliedMeanwhile() {
        test = new QuirkyCluster(
                options(Protocol.QUEPAXA),
                builder -> builder.eachLink(link -> link.delay(ofMillis(50))),
                each -> each.allergic = true);
        sendRisky("b");
        skip("a", 1);
        test.cluster.runFor(ofMillis(115)).isolate("a"); // the answers are in, and the directory has not heard

        for (String member : List.of("b", "c")) {
            test.member(member).stop();
            test.quirks(member).allergic = false;
            test.member(member).start();
        }
        test.pass(5);
        test.assertServing(1, "b", "c");

        test.cluster.heal();
        test.pass(10);
        assertThat(test.events("skip.too_late")).isEqualTo(2);
        test.assertNotServing("a", "at position 1", "a majority agrees");
        restartAll();
        test.assertServing(1, "b", "c");
    }
}
