package io.hedgerow.internal.raft;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.raft.Message.Append;
import io.hedgerow.internal.raft.Message.PreVote;
import io.hedgerow.internal.raft.Message.RequestVote;
import io.hedgerow.internal.raft.Message.TimeoutNow;
import java.util.List;
import org.junit.jupiter.api.Test;

class RaftElectionTest extends RaftScript {
    @Test
    void thePreferredMemberLeadsANewEpochWithoutWaiting() {
        cluster = new CoreCluster<>(new Raft(), 5)
                .prefer(4)
                .start()
                .propose(2, "x")
                .settle();

        assertThat(cluster.now()).isZero();
        assertThat(cluster.members()).allMatch(member -> cluster.leader(member) == 4);
        assertThat(cluster.applied(2)).containsExactly("x");
    }

    @Test
    void membersThatEnterTheEpochLateAreAskedAgainAtOnce() {
        cluster = new CoreCluster<>(new Raft(), 3)
                .start()
                .drop(kind(PreVote.class))
                .settle();

        assertThat(leads(1)).isTrue();
    }

    @Test
    void aVoteLeavesOnlyOnceItIsDurable() {
        startByHand(3, 0);
        loseOnly(envelope -> envelope.between(2, 3) || envelope.between(3, 2));
        cluster.stallDisk(1);
        campaign(2);
        cluster.settle().crash(1).lose(from(2)).restart(1).resumeDisk(1);
        campaign(3);
        cluster.settle();

        assertThat(List.of(term(2), term(3))).containsOnly(2L);
        assertThat(leads(3)).isTrue();
        assertThat(leads(2)).isFalse();
    }

    @Test
    void aVoteOutlastsARestart() {
        startByHand(3, 0);
        loseOnly(kind(Append.class).or(envelope -> envelope.between(2, 3)));
        elect(2);
        cluster.crash(1).restart(1);
        campaign(3);
        cluster.settle();

        assertThat(term(3)).isEqualTo(term(2));
        assertThat(leads(3)).isFalse();
    }

    @Test
    void aCandidateAsksNobodyUntilItsTermIsDurable() {
        startByHand(3, 0);
        cluster.stallDisk(2);
        campaign(2);
        cluster.settle();
        assertThat(cluster.messages(kind(RequestVote.class))).isZero();

        cluster.sync(2).settle();
        assertThat(leads(2)).isTrue();
    }

    @Test
    void aMemberThatLacksACommittedEntryCannotWin() {
        startByHand(3, 0);
        loseOnly(to(3).and(kind(Append.class)));
        cluster.propose(1, "x").settle();
        campaign(3);
        cluster.settle();

        assertThat(leads(3)).isFalse();
        assertAllEndWith("x");
    }

    @Test
    void aMemberThatRejoinsDeposesNobody() {
        start(3, 0);
        cluster.isolate(3).propose(3, "x").advance(RECOVERY);

        assertAllEndWith("x");
        assertThat(cluster.members()).allMatch(member -> term(member) == 1);
    }

    @Test
    void aRemovedMemberWithACurrentLogDeposesNobody() {
        start(4, 0);
        cluster.automaticCatchUp(false).lose(to(4));
        changeVoters(1, 1L, 2L, 3L);
        cluster.settle();
        Message request = new RequestVote(9, core(1).state.log.last(), false);
        for (long voter = 1; voter <= 3; voter++) cluster.deliver(List.of(new Envelope<>(4, voter, request, 0)));
        cluster.settle();

        assertThat(leads(1)).isTrue();
        assertThat(List.of(term(1), term(2), term(3))).containsOnly(1L);
    }

    @Test
    void aLeaderThatSpeaksButCannotHearIsReplaced() {
        start(3, 0);
        cluster.lose(to(1)).propose(1, "unheard").propose(2, "x");

        awaitService(2, TIMEOUT.multipliedBy(4));
        assertThat(leads(1)).isFalse();
    }

    @Test
    void aMemberWithAHighTermAndAShortLogRejoins() {
        start(3, 0);
        cluster.lose(from(3).or(to(3)));
        for (int term = 0; term < 5; term++) campaign(3);
        cluster.propose(1, "x")
                .settle()
                .crash(3)
                .release()
                .restart(3)
                .propose(3, "y")
                .advance(TICK);

        assertThat(cluster.applied(3)).containsExactly("x", "y");
        assertThat(cluster.members()).allMatch(member -> term(member) == 7 && cluster.leader(member) == 1);
    }

    @Test
    void aKilledLeaderIsReplacedWithoutATimeoutEvenInAQuietGroup() {
        start(3, 0);
        cluster.linkDelay(ofMillis(1)).advance(RECOVERY).crash(1).propose(3, "x");

        awaitService(3, ofMillis(10));
    }

    @Test
    void aSilentLeaderIsReplacedAfterTheTimeoutAndNoSooner() {
        start(3, 0);
        cluster.advance(RECOVERY).lose(from(1).or(to(1))).propose(3, "x").advance(TIMEOUT.minus(TICK));
        assertThat(cluster.applied(3)).isEmpty();

        awaitService(3, TIMEOUT.multipliedBy(3));
    }

    @Test
    void aTransferFirstBringsItsTargetUpToDateAndLosesNothing() {
        start(3, 0);
        cluster.hold(to(3)).propose(1, "before").settle().prefer(3);
        cluster.on(2, core -> core.transferLeadership(3))
                .settle()
                .propose(2, "during")
                .settle();
        assertThat(cluster.messages(kind(TimeoutNow.class))).isZero();
        assertThat(cluster.applied(1)).containsExactly("before");

        cluster.release().settle();
        assertThat(leads(3)).isTrue();
        assertThat(cluster.applied(2)).containsExactly("before", "during");
    }

    @Test
    void aTransferThatFailsHoldsUpWritesForOneTimeout() {
        start(3, 0);
        cluster.lose(kind(TimeoutNow.class))
                .on(1, core -> core.transferLeadership(3))
                .propose(2, "x");

        awaitService(2, TIMEOUT.plus(TICK));
        assertThat(leads(1)).isTrue();
    }

    @Test
    void theLeadReturnsToThePreferredMember() {
        start(3, 0);
        cluster.crash(1).propose(2, "x").advance(RECOVERY).restart(1).advance(RECOVERY);

        assertThat(leads(1)).isTrue();
        assertThat(term(1)).isEqualTo(3);
    }

    @Test
    void aPreferredMemberThatReachesNoMajorityLeavesTheLeaderAlone() {
        start(5, 0);
        cluster.disconnect(1, 3)
                .disconnect(1, 4)
                .disconnect(1, 5)
                .advance(RECOVERY)
                .propose(2, "x");
        cluster.advance(RECOVERY.multipliedBy(3));

        assertThat(cluster.applied(1)).containsExactly("x");
        assertThat(term(2)).isEqualTo(2);
        assertThat(cluster.events("raft.transfer")).isZero();
    }

    @Test
    void aPreferredMemberWhoseDiskHangsHoldsUpNoWrite() {
        start(3, 0);
        cluster.stallDisk(2).prefer(2).crash(3).restart(3);
        for (int tick = 0; tick < 50; tick++) {
            cluster.propose(1, "x").advance(TICK);
            assertThat(cluster.host(1).isServed()).isTrue();
        }

        cluster.resumeDisk(2).settle();
        assertThat(leads(2)).isTrue();
    }

    @Test
    void anIdleGroupHoldsNoTimerAndSendsNothing() {
        start(3, 1);
        cluster.propose(2, "x").read(3);
        assertFallsQuiet();
        cluster.crash(1);
        assertFallsQuiet();
        cluster.crash(2);
        assertFallsQuiet();

        cluster.restart(1).restart(2).propose(3, "y");
        assertFallsQuiet();
        assertThat(cluster.applied(4)).containsExactly("x", "y");
    }

    private void assertFallsQuiet() {
        cluster.advance(RECOVERY).resetCounts().advance(RECOVERY);
        assertThat(cluster.sent()).isEmpty();
        assertThat(cluster.members()).noneMatch(member -> cluster.host(member).hasTimer());
    }
}
