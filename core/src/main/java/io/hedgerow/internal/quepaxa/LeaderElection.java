package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Host;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Makes the {@link LeaderChange} that ends a term. A replica that the leader fails <em>claims</em> its place, in
 * competition with it, so one slow follower cannot unseat a sound leader. The leader itself proposes a change when it
 * knows a better leader.
 */
final class LeaderElection {
    /** A term that is claimed within so many round trips loses more time in its takeover than it saves on the fast path. */
    private static final int SHORT_TERM_STEPS = 8;

    /** From a claim until all have learned that it won. */
    private static final int TAKEOVER_STEPS = 4;

    private static final int SHORT_TERMS_BEFORE_LEADERLESS = 3;

    /** The first spell without a leader is brief, since bad luck can bring down three in a row. Each next one doubles. */
    private static final int LEADERLESS_PATIENCES = 4;

    private static final int MAX_DOUBLINGS = 6;
    private static final int PLAN_PATIENCES = 4;

    private final Host<Message> host;
    private final Schedule schedule;
    private final VoterOrder voters;
    private final Delays delays;
    private final LeaderTuner tuner;

    /** For each voter, until when its latest complaint counts. */
    private final long[] complainsUntil;

    private @Nullable LeaderChange plannedChange;
    private long plannedUntil;
    private boolean hadLeader;
    private long termBeganAt;
    private long boycottUntil;
    private int shortTerms;
    private long leaderlessUntil;
    private long bridgingUntil;

    LeaderElection(Host<Message> host, Schedule schedule, VoterOrder voters, Delays delays, LeaderTuner tuner) {
        this.host = host;
        this.schedule = schedule;
        this.voters = voters;
        this.delays = delays;
        this.tuner = tuner;
        this.complainsUntil = new long[voters.size()];
    }

    /** The change that this replica should propose without delay, if any. */
    @Nullable
    LeaderChange plannedChange() {
        if (plannedChange != null && host.now() > plannedUntil) plannedChange = null;
        return plannedChange;
    }

    /** The change to go with a hedge against a failed leader, or nothing while it is better to have none. */
    @Nullable
    LeaderChange claim(long now) {
        if (schedule.isLeaderless() && now < leaderlessUntil) return null;
        // When each new leader is brought down at once, it is quicker to have none for an attacker to aim at.
        boolean futile =
                hadLeader && beganWithin(SHORT_TERM_STEPS, now) && shortTerms + 1 >= SHORT_TERMS_BEFORE_LEADERLESS;
        return futile
                ? new LeaderChange(schedule.term(), Host.NOBODY, 0, LeaderChange.Reason.TAKEOVER, 0)
                : new LeaderChange(schedule.term(), host.self(), host.incarnation(), LeaderChange.Reason.TAKEOVER, 0);
    }

    /**
     * Whether a quorum has complained of this member as leader just now. Its new proposals and its replies are
     * then ignored, as if lost. Otherwise a slow but steady leader would win every slot, and no claim could replace it.
     */
    boolean boycotts(long member) {
        return boycottUntil != 0 && member == schedule.leader() && member != host.self() && host.now() < boycottUntil;
    }

    void onNewTerm(long now) {
        boolean takeover = schedule.reason() == LeaderChange.Reason.TAKEOVER;
        boolean wasShort = schedule.isLeaderless() || beganWithin(SHORT_TERM_STEPS + TAKEOVER_STEPS, now);
        if (hadLeader) shortTerms = takeover && wasShort ? shortTerms + 1 : 0;
        hadLeader = !schedule.isLeaderless();
        termBeganAt = now;
        boycottUntil = 0;
        plannedChange = null;
        Arrays.fill(complainsUntil, 0);
        if (schedule.isLeaderless()) {
            host.count(Events.LEADERLESS);
            int doublings = Math.max(0, Math.min(shortTerms - SHORT_TERMS_BEFORE_LEADERLESS, MAX_DOUBLINGS));
            long pause = (LEADERLESS_PATIENCES * delays.patience()) << doublings;
            leaderlessUntil = now + pause + host.random().nextLong(pause);
        } else if (voters.leading()) {
            host.count(takeover ? Events.TAKEOVER : Events.HANDOVER);
            if (schedule.reason().isTrial()) host.count(Events.TRIAL);
        } else if (now < bridgingUntil) {
            volunteer(LeaderChange.Reason.TAKEOVER);
        }
    }

    void onPlea(long from, Message.Plea plea) {
        if (plea.term() != schedule.term()) return;
        long now = host.now();
        if (from != schedule.leader()) complainsUntil[voters.indexOf(from)] = now + 2 * delays.patience();
        boycottUntil = voters.majorities().highestReached(complainsUntil);
        if (from != host.self() && voters.reachesExpectedLeader() && voters.expectedLeader() != host.self()) {
            // A link may be broken. The leader makes way if this replica is connected to more members than it is.
            if (plea.stranded()) bridgingUntil = now + 2 * delays.patience();
            volunteer(LeaderChange.Reason.TAKEOVER);
        }
    }

    void onInvite(Message.Invite invite) {
        if (invite.term() != schedule.term() && invite.reason() != LeaderChange.Reason.REQUESTED) return;
        if (voters.leading() || !voters.isQuorumReachable()) return;
        if (voters.reachesExpectedLeader() && voters.expectedLeader() != host.self()) volunteer(invite.reason());
        else plan(new LeaderChange(schedule.term(), host.self(), host.incarnation(), invite.reason(), 0));
    }

    void onVolunteer(long from, Message.Volunteer offer) {
        if (offer.term() != schedule.term() || plannedChange() != null) return;
        boolean welcome = switch (offer.reason()) {
            case REQUESTED -> true;
            case TAKEOVER -> offer.reach() > voters.reach();
            case TRIAL, SURVEY, BEST -> offer.reach() >= voters.reach() && tuner.stillWants(from);
        };
        if (welcome) plan(new LeaderChange(schedule.term(), from, offer.incarnation(), offer.reason(), tuner.cost()));
    }

    /** A change that keeps losing its slot is given up, since the reason for it may have passed. */
    private void plan(LeaderChange change) {
        plannedChange = change;
        plannedUntil = host.now() + PLAN_PATIENCES * delays.patience();
    }

    private void volunteer(LeaderChange.Reason reason) {
        host.send(
                voters.expectedLeader(),
                new Message.Volunteer(schedule.term(), reason, host.incarnation(), voters.reach()));
    }

    /** In usual steps, or a delayed member would find every term short. */
    private boolean beganWithin(int steps, long now) {
        return termBeganAt != 0 && now - termBeganAt < steps * Math.max(delays.usualStep(), Delays.FLOOR / 4);
    }
}
