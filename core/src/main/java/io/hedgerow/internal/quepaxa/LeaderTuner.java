package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Host;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the leader as a multi-armed bandit. The arms are the voters, and the cost of one is the typical latency of
 * commands while it leads. Only the leader acts: it measures itself over an <em>interval</em>, and the
 * {@link LeaderChange} with which it hands over puts the result in the log, where every replica ranks by it.
 *
 * <ul>
 *   <li>Explore: a busy group gives each voter a short trial. That is a <em>survey</em>.
 *   <li>Exploit: then the cheapest leads, unless the runtime's preferred voter or the incumbent is nearly as good.
 *   <li>Watch: a lasting change in the leader's cost starts a new survey, and now and then one voter is tried again.
 * </ul>
 *
 * It is driven by traffic and has no timer, so an idle group keeps its leader.
 */
final class LeaderTuner {
    private static final long TRIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int TRIAL_SAMPLES = 20;
    private static final int BUSY_SAMPLES = 100;
    private static final int INTERVALS_BEFORE_RETRIAL = 30;
    private static final int INTERVALS_AFTER_TAKEOVER = 3;

    /** After the first survey, trials get one part in this many of the time. */
    private static final int TRIAL_SHARE = 20;

    /** How much more costly than the cheapest the preferred voter may be and still lead, and how much the incumbent. */
    private static final double PREFERRED_MARGIN = 1.2;

    private static final double INCUMBENT_MARGIN = 1.1;

    private final Host<Message> host;
    private final Schedule schedule;
    private final VoterOrder voters;
    private final Delays delays;

    private long termBeganAt;
    private long deposedAt;
    private boolean chargeTerm;
    private long nextTrialAt;

    private long intervalBeganAt;
    private int samples;
    private double weight;
    private double weightedLogs;

    private long cost;
    private final CostDrift drift = new CostDrift();

    private long invited = Host.NOBODY;
    private long invitedUntil;

    /** The voters that have not taken up an invitation lately. */
    private final List<Long> passedOver = new ArrayList<>();

    LeaderTuner(Host<Message> host, Schedule schedule, VoterOrder voters, Delays delays) {
        this.host = host;
        this.schedule = schedule;
        this.voters = voters;
        this.delays = delays;
    }

    void onNewTerm(long now) {
        if (chargeTerm) nextTrialAt = Math.max(nextTrialAt, termBeganAt) + TRIAL_SHARE * (now - termBeganAt);
        chargeTerm = schedule.reason().isTrial() && !schedule.isFirstSurvey();
        termBeganAt = now;
        if (schedule.reason() == LeaderChange.Reason.TAKEOVER && schedule.term() > 1) deposedAt = now;
        cost = 0;
        drift.restart();
        invited = Host.NOBODY;
        passedOver.clear();
        beginInterval(now);
    }

    /** Takes the latency that some origin saw, for as many bytes of commands. */
    void sample(long latency, long bytes) {
        if (latency <= 0) return;
        // The geometric mean, so that one long pause does not condemn a good leader.
        samples++;
        weight += (double) (bytes + 1);
        weightedLogs += (double) (bytes + 1) * StrictMath.log((double) latency);
    }

    /** This leader's cost in its last busy interval, or 0. */
    long cost() {
        return cost;
    }

    /** Whether a voter has answered its invitation in time. One that is slow to answer would be slow to lead. */
    boolean stillWants(long member) {
        return member == invited && host.now() <= invitedUntil;
    }

    /** Ends the interval if it is complete, and invites a successor if there should be one. */
    void review(long now) {
        long age = now - intervalBeganAt;
        if (age < TRIAL_NANOS || (invited != Host.NOBODY && now <= invitedUntil)) return;
        boolean onTrial = schedule.reason().isTrial();
        // A queue that all groups share would be as long under any leader, so it counts as no measurement.
        boolean busy = samples >= (onTrial ? TRIAL_SAMPLES : BUSY_SAMPLES) && !host.isCrowded();
        boolean brief = onTrial || (cost == 0 && schedule.term() == 1);
        if (age < (busy ? (brief ? trialLength() : intervalLength()) : 2 * intervalLength())) return;

        if (invited != Host.NOBODY && !passedOver.contains(invited)) passedOver.add(invited);
        invited = Host.NOBODY;
        if (busy) measure();
        else drift.interrupt();
        beginInterval(now);
        if (!isSettling(now)) choose(now, busy);
    }

    private void measure() {
        cost = Math.max(1, Math.round(StrictMath.exp(weightedLogs / weight)));
        drift.add(cost);
    }

    private void choose(long now, boolean busy) {
        VoterStats untried = leastRecentlyTried(now);
        if (busy && untried != null && schedule.isUntried(untried)) {
            invite(untried.member(), LeaderChange.Reason.TRIAL, now);
            return;
        }
        boolean mayTry = busy
                && untried != null
                && now >= nextTrialAt
                && !schedule.reason().isTrial();
        if (untried != null && mayTry && drift.hasLasted()) {
            invite(untried.member(), LeaderChange.Reason.SURVEY, now);
            return;
        }
        // A cost that is drifting cannot be compared with the others, which were measured in other conditions.
        long best = drift.isUnderWay() ? host.self() : best(now);
        if (best != host.self() || schedule.reason().isTrial()) {
            invite(best, LeaderChange.Reason.BEST, now);
        } else if (untried != null && mayTry && now - termBeganAt >= INTERVALS_BEFORE_RETRIAL * intervalLength()) {
            invite(untried.member(), LeaderChange.Reason.TRIAL, now);
        } else if (untried == null) {
            passedOver.clear();
        }
    }

    private long best(long now) {
        long cheapest = host.self();
        long least = Long.MAX_VALUE;
        for (VoterStats stats : schedule.order()) {
            long known = costOf(stats);
            if (isAvailable(stats, now) && known != 0 && known < least) {
                cheapest = stats.member();
                least = known;
            }
        }
        long preferred = schedule.reason() == LeaderChange.Reason.REQUESTED ? host.self() : host.preferredLeader();
        if (isGoodEnough(preferred, least, PREFERRED_MARGIN, now)) return preferred;
        return isGoodEnough(schedule.incumbent(), least, INCUMBENT_MARGIN, now) ? schedule.incumbent() : cheapest;
    }

    private boolean isGoodEnough(long member, long least, double margin, long now) {
        for (VoterStats stats : schedule.order()) {
            if (stats.member() != member) continue;
            long known = costOf(stats);
            if (!isAvailable(stats, now)) return false;
            return known == 0
                    ? stats.triedIn() == 0 || least == Long.MAX_VALUE
                    : (double) known <= margin * (double) least;
        }
        return false;
    }

    /** The leader's cost is the one it was chosen for: the others' were measured at about that time. */
    private long costOf(VoterStats stats) {
        return stats.member() == host.self() && stats.cost() == 0 ? cost : stats.cost();
    }

    private @Nullable VoterStats leastRecentlyTried(long now) {
        return schedule.order().stream()
                .filter(stats -> stats.member() != host.self() && isAvailable(stats, now))
                .min(Comparator.comparingLong(VoterStats::triedIn))
                .orElse(null);
    }

    /** A deposed leader sits out, for longer each time. */
    private boolean isAvailable(VoterStats stats, long now) {
        if (stats.member() == host.self()) return true;
        boolean sitsOut = stats.deposedIn() != 0 && now - deposedAt < (intervalLength() << stats.takeovers());
        return !sitsOut && host.reachable(stats.member()) && !passedOver.contains(stats.member());
    }

    /** Every change costs a round trip or two, which a group under attack cannot spare. */
    private boolean isSettling(long now) {
        return deposedAt != 0 && now - deposedAt < INTERVALS_AFTER_TAKEOVER * intervalLength();
    }

    private void invite(long member, LeaderChange.Reason reason, long now) {
        invited = member;
        long trip = member == host.self() ? 0 : host.roundTrip(member);
        // The first survey is for everybody, however far away.
        boolean anybody = reason == LeaderChange.Reason.TRIAL
                && schedule.isFirstSurvey()
                && schedule.order().stream().anyMatch(stats -> stats.member() == member && schedule.isUntried(stats));
        invitedUntil = now + Delays.FLOOR + 3 * delays.step() + (anybody ? 2 * trip : 0);
        if (member == host.self()) {
            host.send(member, new Message.Volunteer(schedule.term(), reason, host.incarnation(), voters.reach()));
        } else {
            host.send(member, new Message.Invite(schedule.term(), reason));
        }
    }

    private void beginInterval(long now) {
        intervalBeganAt = now;
        samples = 0;
        weight = 0;
        weightedLogs = 0;
    }

    private long trialLength() {
        return Math.max(TRIAL_NANOS, 8 * delays.step());
    }

    private long intervalLength() {
        return Math.max(INTERVAL_NANOS, 16 * delays.step());
    }
}
