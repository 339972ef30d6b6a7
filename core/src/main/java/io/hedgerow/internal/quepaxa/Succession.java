package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Host;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Makes the {@link Lead} that ends a term. A replica that the leader fails <em>claims</em> its place, in competition
 * with it, so one slow follower cannot unseat a sound leader. The leader itself moves a change when it knows a better
 * one.
 */
final class Succession {
    /** A term of fewer round trips than this loses more time in its takeover than it saves on the fast path. */
    private static final int SHORT_TERM_STEPS = 14;

    private static final int SHORT_TERMS_BEFORE_LEADERLESS = 3;
    private static final int LEADERLESS_PATIENCES = 16;
    private static final int MOTION_PATIENCES = 4;

    private final Host<Message> host;
    private final Schedule schedule;
    private final Lineup lineup;
    private final Delays delays;
    private final LeaderTuner tuner;

    /** For each voter, until when its latest complaint counts. */
    private final long[] complainsUntil;

    private @Nullable Lead motion;
    private long motionUntil;
    private boolean hadLeader;
    private long termBeganAt;
    private long boycottUntil;
    private int shortTerms;
    private long leaderlessUntil;
    private long bridgingUntil;

    Succession(Host<Message> host, Schedule schedule, Lineup lineup, Delays delays, LeaderTuner tuner) {
        this.host = host;
        this.schedule = schedule;
        this.lineup = lineup;
        this.delays = delays;
        this.tuner = tuner;
        this.complainsUntil = new long[lineup.size()];
    }

    /** The change that this replica should propose without delay, if any. */
    @Nullable
    Lead motion() {
        if (motion != null && host.now() > motionUntil) motion = null;
        return motion;
    }

    /** The change to go with a hedge against a failed leader, or nothing while it is better to have none. */
    @Nullable
    Lead claim(long now) {
        if (schedule.isLeaderless() && now < leaderlessUntil) return null;
        // When each new leader is brought down at once, it is quicker to have none for an attacker to aim at.
        boolean futile = hadLeader && isShort(now) && shortTerms + 1 >= SHORT_TERMS_BEFORE_LEADERLESS;
        return futile
                ? new Lead(schedule.term(), Host.NOBODY, 0, Lead.Reason.TAKEOVER, 0)
                : new Lead(schedule.term(), host.self(), host.incarnation(), Lead.Reason.TAKEOVER, 0);
    }

    /**
     * Whether a majority has complained of this member as leader just now. Its new proposals and its replies are
     * then ignored, as if lost. However late they come, an unbroken stream of them would win every slot from a claim.
     */
    boolean boycotts(long member) {
        return boycottUntil != 0 && member == schedule.leader() && member != host.self() && host.now() < boycottUntil;
    }

    void onNewTerm(long now) {
        boolean takeover = schedule.reason() == Lead.Reason.TAKEOVER;
        if (hadLeader) shortTerms = takeover && isShort(now) ? shortTerms + 1 : 0;
        hadLeader = !schedule.isLeaderless();
        termBeganAt = now;
        boycottUntil = 0;
        motion = null;
        Arrays.fill(complainsUntil, 0);
        if (schedule.isLeaderless()) {
            host.count(Events.LEADERLESS);
            int doublings = Math.max(0, Math.min(shortTerms - SHORT_TERMS_BEFORE_LEADERLESS, 4));
            long pause = (LEADERLESS_PATIENCES * delays.patience()) << doublings;
            leaderlessUntil = now + pause + host.random().nextLong(pause);
        } else if (lineup.leading()) {
            host.count(takeover ? Events.TAKEOVER : Events.HANDOVER);
            if (schedule.reason().isTrial()) host.count(Events.TRIAL);
        } else if (now < bridgingUntil) {
            volunteer(Lead.Reason.TAKEOVER);
        }
    }

    void onPlea(long from, Message.Plea plea) {
        if (plea.term() != schedule.term()) return;
        long now = host.now();
        if (from != schedule.leader()) complainsUntil[lineup.indexOf(from)] = now + 2 * delays.patience();
        boycottUntil = lineup.quorums().highestReached(complainsUntil);
        if (from != host.self() && lineup.reachesHead() && lineup.head() != host.self()) {
            // A link may be broken. The leader makes way if this replica is connected to more members than it is.
            if (plea.stranded()) bridgingUntil = now + 2 * delays.patience();
            volunteer(Lead.Reason.TAKEOVER);
        }
    }

    void onInvite(Message.Invite invite) {
        if (invite.term() != schedule.term() && invite.reason() != Lead.Reason.REQUESTED) return;
        if (lineup.leading() || !lineup.isQuorumReachable()) return;
        if (lineup.reachesHead() && lineup.head() != host.self()) volunteer(invite.reason());
        else move(new Lead(schedule.term(), host.self(), host.incarnation(), invite.reason(), 0));
    }

    void onVolunteer(long from, Message.Volunteer offer) {
        if (offer.term() != schedule.term() || motion() != null) return;
        boolean welcome = switch (offer.reason()) {
            case REQUESTED -> true;
            case TAKEOVER -> offer.reach() > lineup.reach();
            case TRIAL, SURVEY, BEST -> offer.reach() >= lineup.reach() && tuner.stillWants(from);
        };
        if (welcome) move(new Lead(schedule.term(), from, offer.incarnation(), offer.reason(), tuner.cost()));
    }

    /** A change that keeps losing its slot is given up, since the reason for it may have passed. */
    private void move(Lead lead) {
        motion = lead;
        motionUntil = host.now() + MOTION_PATIENCES * delays.patience();
    }

    private void volunteer(Lead.Reason reason) {
        host.send(lineup.head(), new Message.Volunteer(schedule.term(), reason, host.incarnation(), lineup.reach()));
    }

    private boolean isShort(long now) {
        return termBeganAt != 0 && now - termBeganAt < SHORT_TERM_STEPS * Math.max(delays.step(), Delays.FLOOR / 4);
    }
}
