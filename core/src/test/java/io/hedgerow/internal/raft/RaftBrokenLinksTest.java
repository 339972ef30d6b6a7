package io.hedgerow.internal.raft;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.raft.Message.Accepted;
import io.hedgerow.internal.raft.Message.Append;
import io.hedgerow.internal.raft.Message.Heartbeat;
import io.hedgerow.internal.raft.Message.LogReply;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Writes go on while some member can exchange messages with a majority. */
class RaftBrokenLinksTest extends RaftScript {
    @Test
    void aMemberThatCannotReachTheLeaderWorksThroughAFollowerAndDisturbsNobody() {
        start(3, 0);
        cluster.linkDelay(ofMillis(1)).advance(RECOVERY).disconnect(1, 3).propose(3, "x");
        awaitService(3, TIMEOUT.multipliedBy(3));

        for (int i = 0; i < 50; i++) {
            cluster.advance(TICK).propose(3, "y").read(3);
            awaitService(3, ofMillis(15));
        }
        assertThat(cluster.members()).allMatch(member -> term(member) == 1);
    }

    @Test
    void theHubTakesOverFromALeaderThatReachesOnlyTheHub() {
        start(5, 0);
        cluster.advance(RECOVERY);
        leaveOnlyTheLinksOf(3);

        assertEveryoneIsServedBy(3);
    }

    @Test
    void aHubWhoseLogIsShortCopiesABetterOneAndLosesNoCommittedEntry() {
        start(5, 0);
        cluster.lose(to(3).or(kind(Heartbeat.class))).hold(kind(Accepted.class));
        cluster.propose(1, large("a")).propose(1, large("b")).propose(1, "c").settle();
        cluster.deliver(kind(Accepted.class));
        List<String> committed = cluster.applied(1);
        leaveOnlyTheLinksOf(3);
        cluster.crash(1).release();

        assertEveryoneIsServedBy(3);
        assertThat(committed).hasSize(3).isEqualTo(cluster.applied(3).subList(0, 3));
        assertThat(cluster.events("raft.log_copied")).isEqualTo(3);
    }

    @Test
    void aHubGivesUpItsOwnStaleEntriesForTheBetterLog() {
        startByHand(5, 0);
        loseOnly(from(1).or(to(1)));
        cluster.propose(1, "stale").propose(1, "stale").settle().crash(1).restart(1);
        loseOnly(to(1).or(kind(Accepted.class)));
        elect(2);
        cluster.propose(2, "x").settle().crash(2);
        leaveOnlyTheLinksOf(1);
        cluster.release().automaticCatchUp(true);

        assertEveryoneIsServedBy(1);
        assertThat(cluster.applied(1)).startsWith("x").doesNotContain("stale");
    }

    @Test
    void aLogThatArrivesLateDoesNotReplaceNewerEntries() {
        startByHand(3, 0);
        loseOnly(kind(Append.class));
        cluster.propose(1, "stale").settle().crash(1);
        Message late = new LogReply(
                new EntryId(1, 1),
                List.of(Entry.of(cluster.host(1).slots().get(2L).values().get(0))),
                new EntryId(2, 1));
        loseOnly(kind(Heartbeat.class));
        elect(2);
        cluster.crash(2).restart(1);
        cluster.runUntil(() -> core(3).role() instanceof PreCandidate, RECOVERY);
        cluster.deliver(List.of(new Envelope<>(1, 3, late, 0)));

        assertAllEndWith();
    }

    @Test
    void theLeaderRepairsAFollowerThatGaveUpAnAcknowledgedEntryOfAnEarlierTerm() {
        startByHand(3, 0);
        loseOnly(kind(Append.class));
        cluster.propose(1, large("x")).settle().crash(1);
        elect(3);
        Message rivalLog = new LogReply(
                new EntryId(1, 1), core(3).state.log.after(1), core(3).state.log.last());
        cluster.crash(3).restart(1);
        loseOnly(appendOf(entry -> entry.term() == 3));
        elect(1);
        cluster.advance(TICK.multipliedBy(3));
        cluster.on(2, core -> core(2).becomePreCandidate(Host.NOBODY));
        cluster.deliver(List.of(new Envelope<>(3, 2, rivalLog, 0)));
        assertThat(core(2).state.log.last()).isEqualTo(new EntryId(2, 2));

        loseOnly(envelope -> false);
        cluster.advance(TICK.multipliedBy(3));
        assertThat(cluster.applied(2)).hasSize(1);
    }

    private void leaveOnlyTheLinksOf(long hub) {
        for (long one : cluster.members()) {
            for (long other : cluster.members()) {
                if (one != hub && other != hub) cluster.cut(one, other);
            }
        }
    }

    private void assertEveryoneIsServedBy(long hub) {
        List<Long> running = cluster.members().stream()
                .filter(member -> cluster.host(member).isUp())
                .toList();
        for (long member : running) cluster.propose(member, "from " + member).read(member);
        cluster.runUntil(
                () -> running.stream().allMatch(member -> cluster.host(member).isServed()), RECOVERY);
        assertThat(leads(hub)).isTrue();
    }
}
