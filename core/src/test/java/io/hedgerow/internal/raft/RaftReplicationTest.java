package io.hedgerow.internal.raft;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.raft.Message.Accepted;
import io.hedgerow.internal.raft.Message.Append;
import io.hedgerow.internal.raft.Message.Heartbeat;
import io.hedgerow.internal.raft.Message.Rejected;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RaftReplicationTest extends RaftScript {
    @Test
    void aWriteTakesOneRoundTripAndOneSyncOnEachMemberSideBySide() {
        start(3, 0);
        cluster.linkDelay(ofMillis(5)).syncDelay(ofMillis(2)).propose(1, "x");
        awaitService(1, RECOVERY);

        assertThat(cluster.now()).isEqualTo(ofMillis(12).toNanos());
        assertThat(cluster.members()).allMatch(member -> cluster.syncs(member) == 1);
        assertThat(cluster.messages(kind(Append.class))).isEqualTo(2);
        assertThat(cluster.messages(kind(Accepted.class))).isEqualTo(2);
    }

    @Test
    void writesArePipelinedInOrderAndEachBodyCrossesALinkOnce() {
        start(3, 0);
        cluster.linkDelay(ofMillis(20)).syncDelay(ofMillis(1));
        String[] texts =
                IntStream.range(0, 100).mapToObj(i -> i + "x".repeat(10_000)).toArray(String[]::new);
        for (String text : texts) cluster.propose(2, text).advance(ofMillis(1));
        awaitService(2, ofMillis(85));

        assertAllEndWith(texts);
        assertThat(cluster.bytes(envelope -> true)).isLessThan(3 * 100 * 10_200);
    }

    /** The paper's figure 3.7. */
    @Test
    void anEntryOfAnEarlierTermIsNotCommittedByCounting() {
        startByHand(3, 0);
        loseOnly(kind(Append.class));
        cluster.propose(1, large("x")).settle().crash(1);
        elect(3);
        cluster.crash(3).restart(1);
        loseOnly(appendOf(entry -> entry.term() == 3));
        elect(1);
        cluster.advance(TICK.multipliedBy(3));
        assertThat(core(2).state.log.last()).isEqualTo(new EntryId(2, 1));
        assertThat(cluster.applied(1)).isEmpty();

        cluster.crash(1).restart(3);
        elect(3);
        cluster.propose(3, "y").settle().restart(1);
        assertAllEndWith("y");
    }

    @Test
    void theLeaderCountsItselfOnlyOnceItsWriteIsDurable() {
        start(3, 0);
        cluster.isolate(3).stallDisk(1).propose(1, "x").settle();
        assertThat(cluster.applied(1)).isEmpty();

        cluster.sync(1).settle();
        assertThat(cluster.applied(1)).containsExactly("x");
    }

    @Test
    void followersAloneCanFormTheQuorum() {
        start(3, 0);
        cluster.stallDisk(1).propose(1, "x").settle();
        assertThat(cluster.applied(1)).containsExactly("x");

        cluster.crash(1).restart(1);
        assertAllEndWith("x");
    }

    @Test
    void aRepeatedAppendIsNotAcknowledgedWhileItsFirstWriteIsUnderWay() {
        start(3, 0);
        cluster.isolate(3).stallDisk(2).propose(1, "x").repeat(to(2)).settle();

        assertThat(cluster.messages(kind(Accepted.class))).isZero();
    }

    @Test
    void aLateShortAppendTruncatesNothing() {
        startByHand(3, 0);
        cluster.isolate(3).propose(1, "x");
        List<Envelope<Message>> late = cluster.inFlight().stream().filter(to(2)).toList();
        loseOnly(kind(Heartbeat.class));
        cluster.propose(1, "y").settle().deliver(late).settle().crash(1);

        assertAllEndWith("x", "y");
    }

    @Test
    void neitherAHeartbeatNorAProbeCommitsAStaleSuffix() {
        startByHand(3, 0);
        loseOnly(kind(Append.class));
        cluster.propose(1, "stale").settle().crash(1).restart(1);
        loseOnly(to(1).and(appendOf(entry -> true)));
        elect(2);
        cluster.propose(2, "x").advance(TICK.multipliedBy(3));
        assertThat(cluster.applied(2)).containsExactly("x");
        assertThat(cluster.applied(1)).isEmpty();

        assertAllEndWith("x");
    }

    @Test
    void aFollowersReplyFromAnEarlierTermDoesNotCount() {
        List<Envelope<Message>> stale = replaceAcknowledgedEntriesAndLeadAgain();
        loseOnly(to(2).or(to(3)));
        cluster.propose(1, "new").settle();
        cluster.deliver(stale.stream().filter(from(2)).toList());

        assertThat(cluster.applied(1)).isEmpty();
    }

    @Test
    void theLeadersOwnSyncFromAnEarlierTermDoesNotCount() {
        List<Envelope<Message>> stale = replaceAcknowledgedEntriesAndLeadAgain();
        loseOnly(to(3));
        cluster.stallDisk(1).propose(1, "new").settle();
        cluster.deliver(stale.stream().filter(from(1)).toList());

        assertThat(cluster.applied(1)).isEmpty();
    }

    /** Returns the acknowledgements, by members 1 and 2, of slots 2 to 4 in term 1. Slot 4 is free again. */
    private List<Envelope<Message>> replaceAcknowledgedEntriesAndLeadAgain() {
        startByHand(5, 0);
        loseOnly(to(3).or(to(4)).or(to(5)));
        cluster.hold(kind(Accepted.class))
                .propose(2, "a")
                .settle()
                .propose(2, "b")
                .settle()
                .propose(2, "c")
                .settle();
        List<Envelope<Message>> stale = cluster.take(kind(Accepted.class));
        loseOnly(envelope -> false);
        cluster.crash(2).restart(2);
        elect(3);
        elect(1);
        assertThat(core(1).state.log.last()).isEqualTo(new EntryId(3, 3));
        cluster.crash(5);
        return stale;
    }

    @Test
    void aSyncOfAnEntryThatWasReplacedAndCameBackAcknowledgesOnlyItsOwnTerm() {
        startByHand(5, 0);
        loseOnly(kind(Append.class).and(to(5).negate()));
        cluster.stallDisk(5).propose(1, "x").settle();
        elect(2);
        assertThat(core(5).state.log.last()).isEqualTo(new EntryId(2, 2));
        elect(1);
        Message again = new Append(term(1), new EntryId(1, 1), core(1).state.log.after(1), 1);
        cluster.deliver(List.of(new Envelope<>(1, 5, again, 0)));
        assertThat(core(5).state.log.idAt(2)).isEqualTo(new EntryId(2, 1));

        cluster.resetCounts().sync(5, 1);
        assertThat(cluster.sent()).extracting(Envelope::message).containsExactly(new Accepted(1, 2));
        cluster.crash(5).restart(5);
        assertAllEndWith("x");
    }

    @Test
    void aRejectionSkipsAWholeTermOfConflicts() {
        startByHand(3, 0);
        loseOnly(from(1).or(to(1)));
        for (int i = 0; i < 50; i++) cluster.propose(1, "lost");
        cluster.settle().crash(1).restart(1);
        elect(2);
        cluster.hold(kind(Accepted.class).and(from(3)));
        for (int i = 0; i < 50; i++) cluster.propose(2, "kept");
        cluster.settle().drop(from(3)).resetCounts();
        loseOnly(from(3));
        cluster.advance(TICK.multipliedBy(3));

        assertThat(cluster.applied(1)).hasSize(50).containsOnly("kept");
        assertThat(cluster.messages(kind(Rejected.class))).isOne();
    }

    @Test
    void aFollowerThatDoesNotAnswerGetsOneWindowAndRecoversIfThatIsLost() {
        start(3, 0);
        cluster.automaticCatchUp(false).lose(to(3));
        for (int i = 0; i < 16; i++) cluster.propose(1, large("x")).settle();
        assertThat(cluster.applied(1)).hasSize(16);
        assertThat(cluster.bytes(to(3)))
                .isBetween(FollowerProgress.WINDOW_BYTES, FollowerProgress.WINDOW_BYTES + Value.FULL_BYTES);

        cluster.release().advance(TICK.multipliedBy(3));
        assertThat(cluster.host(3).prefix()).isEqualTo(cluster.host(1).prefix());
    }

    @Test
    void theLeaderBoundsWhatIsUncommittedAndWhatItKeepsForAFollower() {
        start(3, 0);
        cluster.lose(to(3)).stallDisk(2);
        for (int i = 0; i < 20; i++) cluster.propose(1, large("x")).settle();
        RaftLog log = core(1).state.log;
        assertThat(log.lastIndex() - log.commit()).isEqualTo(Leader.MAX_UNCOMMITTED_BYTES / Value.FULL_BYTES);

        cluster.resumeDisk(2).settle();
        assertThat(log.commit()).isEqualTo(21);
        for (int i = 0; i < 20; i++) cluster.propose(1, large("x")).settle();
        assertThat(log.commit() - log.base()).isLessThanOrEqualTo(RaftLog.MAX_RETAINED_BYTES / Value.FULL_BYTES);
    }

    @Test
    void aFollowerThatCompactionOvertookTakesNothingUntilItHasASnapshotAndThenRejoinsAtOnce() {
        start(3, 0);
        cluster.automaticCatchUp(false)
                .crash(3)
                .propose(1, "a")
                .settle()
                .propose(1, "b")
                .settle()
                .compact(1);
        cluster.restart(3).propose(1, "c").advance(TICK.multipliedBy(3));
        assertThat(core(3).state.log.lastIndex()).isOne();

        cluster.crash(2).propose(1, "d").catchUp(3, 1).advance(TICK);
        assertThat(cluster.applied(3)).containsExactly("a", "b", "c", "d");
    }

    @Test
    void aFollowerThatCatchesUpFromTheLogRejoinsWithoutWaitingForAHeartbeat() {
        start(3, 0);
        cluster.crash(3)
                .propose(1, "a")
                .settle()
                .crash(2)
                .restart(3)
                .propose(1, "b")
                .settle();

        assertThat(cluster.now()).isZero();
        assertThat(cluster.applied(3)).containsExactly("a", "b");
    }

    @Test
    void aFollowerThatForgetsDecisionsWhichItHadAcknowledgedRecovers() {
        start(3, 0);
        cluster.crash(3).propose(1, "a").settle().restart(3).settle();
        cluster.automaticCatchUp(false)
                .crash(3)
                .restart(3)
                .crash(2)
                .propose(1, "b")
                .settle();
        assertThat(cluster.applied(3)).isEmpty();

        assertAllEndWith("a", "b");
    }

    @Test
    void aStoredSuffixIsDiscardedWhenCatchingUpContradictsIt() {
        leaveStaleSuffixOnMemberOne();
        cluster.catchUp(1, 2);

        assertThat(leads(1)).isFalse();
        assertThat(core(1).state.log.last()).isEqualTo(new EntryId(2, 2));
        assertThat(cluster.host(1).slots()).isEmpty();
    }

    @Test
    void aStoredSuffixIsDiscardedWhenASnapshotContradictsIt() {
        leaveStaleSuffixOnMemberOne();
        cluster.compact(2).catchUp(1, 2).crash(1).restart(1);

        assertThat(term(1)).isEqualTo(2);
        assertThat(core(1).state.log.last()).isEqualTo(new EntryId(2, 2));
        assertAllEndWith();
    }

    private void leaveStaleSuffixOnMemberOne() {
        startByHand(3, 0);
        loseOnly(from(1).or(to(1)));
        cluster.propose(1, "a").propose(1, "b").propose(1, "c").settle();
        elect(2);
    }

    @Test
    void aStoredSuffixThatFollowsASnapshotIsKept() {
        startByHand(3, 0);
        loseOnly(kind(Heartbeat.class).or(to(3)));
        cluster.propose(1, "a").propose(1, "b").deliver(1, 2).sync(2).sync(1);
        cluster.deliver(envelope -> envelope.message().equals(new Accepted(1, 2)) || envelope.from() == 2);
        cluster.compact(1).catchUp(2, 1);

        assertThat(cluster.events("harness.snapshot_installed")).isOne();
        assertThat(cluster.host(2).slots()).containsOnlyKeys(3L);
    }
}
