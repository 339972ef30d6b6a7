package io.hedgerow.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.raft.Message.Append;
import io.hedgerow.internal.raft.Message.LogRequest;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class RaftMembershipTest extends RaftScript {
    private static final List<Long> OLD = List.of(1L, 2L, 3L);
    private static final Predicate<Envelope<Message>> SECOND_STEP =
            appendOf(entry -> entry.voters() != null && !entry.voters().isJoint());

    @Test
    void allVotersCanBeReplacedAtOnceWithoutATimeout() {
        start(3, 3);
        cluster.propose(2, "x").settle();
        changeVoters(3, 4L, 5L, 6L);
        cluster.settle().propose(5, "y").settle();

        assertThat(cluster.now()).isZero();
        assertThat(leads(4)).isTrue();
        assertThat(cluster.host(5).agreed().voters()).isEqualTo(Voters.of(List.of(4L, 5L, 6L)));
        assertThat(cluster.applied(5)).containsExactly("x", "y");
    }

    @Test
    void aJointConfigurationNeedsAMajorityOfEachHalf() {
        for (List<Long> silent : List.of(List.of(2L, 3L), List.of(4L, 5L))) {
            start(3, 2);
            cluster.lose(envelope -> silent.contains(envelope.to()));
            changeVoters(1, 1L, 4L, 5L);
            cluster.propose(1, "x").settle();

            assertThat(cluster.host(1).prefix()).isOne();
            assertAllEndWith("x");
        }
    }

    @Test
    void aChangeIsRefusedDuringAnotherAndWhenItsPremiseIsStale() {
        start(3, 2);
        changeVoters(1, 1L, 2L, 4L);
        changeVoters(1, 1L, 2L, 5L);
        cluster.settle()
                .on(1, core -> core.changeVoters(OLD, List.of(1L, 2L, 5L)))
                .settle();

        assertThat(cluster.host(1).agreed().voters()).isEqualTo(Voters.of(List.of(1L, 2L, 4L)));
    }

    @Test
    void aNewLeaderStartsNoChangeBeforeItsNoOpCommits() {
        startByHand(3, 1);
        loseOnly(kind(Append.class));
        elect(2);
        changeVoters(2, 2L, 3L, 4L);

        assertThat(core(2).state.log.voters()).isEqualTo(Voters.of(OLD));
    }

    @Test
    void aTruncatedConfigurationIsNoLongerInForce() {
        startByHand(3, 2);
        loseOnly(kind(Append.class));
        changeVoters(1, 4L, 5L);
        assertThat(core(1).state.log.voters().isJoint()).isTrue();
        loseOnly(envelope -> false);
        elect(2);

        assertThat(core(1).state.log.voters()).isEqualTo(Voters.of(OLD));
    }

    @Test
    void aSnapshotRestoresBothHalves() {
        startByHand(3, 2);
        loseOnly(SECOND_STEP.or(to(3)));
        changeVoters(1, 1L, 4L);
        cluster.catchUp(4, 1).settle().compact(1).catchUp(3, 1).crash(3).restart(3);

        assertThat(core(3).state.log.voters()).isEqualTo(new Voters(List.of(1L, 4L), OLD));
    }

    @Test
    void theNextLeaderFinishesAChangeThatWasLeftHalfDone() {
        start(3, 2);
        cluster.lose(SECOND_STEP);
        changeVoters(1, 3L, 4L, 5L);
        cluster.settle().crash(1);
        assertThat(core(2).state.log.voters().isJoint()).isTrue();

        cluster.release().advance(RECOVERY);
        assertThat(cluster.host(4).agreed().voters()).isEqualTo(Voters.of(List.of(3L, 4L, 5L)));
    }

    @Test
    void aLeaderThatRemovesItselfLeadsOnButDoesNotCountItself() {
        start(3, 0);
        cluster.lose(SECOND_STEP.and(to(3)));
        changeVoters(1, 2L, 3L);
        cluster.settle();
        assertThat(leads(1)).isTrue();
        assertThat(cluster.host(1).agreed().voters().isJoint()).isTrue();

        cluster.release().advance(TIMEOUT);
        assertThat(cluster.host(1).isVoter()).isFalse();
        assertThat(leads(2)).isTrue();
    }

    @Test
    void oneOfTwoThatRestartsWhileRemovingItselfStillCampaigns() {
        start(2, 0);
        cluster.lose(SECOND_STEP);
        changeVoters(1, 2L);
        // Member 2 could also get there by copying the log of member 1, which would hide a refusal to campaign.
        cluster.settle()
                .crash(1)
                .release()
                .lose(kind(LogRequest.class))
                .restart(1)
                .propose(2, "x");

        awaitService(2, RECOVERY);
        assertThat(cluster.advance(TIMEOUT).host(2).agreed().voters()).isEqualTo(Voters.of(List.of(2L)));
    }

    @Test
    void aLearnerThatMissedItsPromotionCastsTheDecidingVote() {
        start(2, 1);
        cluster.automaticCatchUp(false).lose(to(3));
        changeVoters(1, 1L, 2L, 3L);
        cluster.settle().crash(1).release();
        assertThat(cluster.host(3).isVoter()).isFalse();

        cluster.runUntil(() -> leads(2), TIMEOUT);
    }
}
