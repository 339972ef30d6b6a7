package io.hedgerow.internal.group;

import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far the other replicas are, and whether their histories match this one's. Every message says both. Members that
 * seem behind are told of the prefix until they confirm it, after which an idle group is silent.
 */
final class Progress {
    private static final Logger LOG = LoggerFactory.getLogger(Progress.class);
    private static final long FIRST_REMINDER_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LAST_REMINDER_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long UNKNOWN = -1;

    private static final class Other {
        long prefix = UNKNOWN;
        boolean differs;
    }

    private final Replica replica;
    private final Map<Long, Other> others = new LinkedHashMap<>(4);
    private long reportedLeader = Host.NOBODY;
    private long lastAgreedPosition;
    private long announced;
    private long remindAt = Host.NEVER;
    private long reminderNanos = FIRST_REMINDER_NANOS;

    Progress(Replica replica) {
        this.replica = replica;
    }

    /** Takes in the front of a message, and returns whether the rest can be trusted. */
    boolean heard(long from, long prefix, long checksum) {
        Other other = others.computeIfAbsent(from, member -> new Other());
        other.prefix = prefix;
        History history = replica.history();
        if (prefix == history.prefix()) {
            boolean differed = other.differs;
            other.differs = checksum != history.checksum();
            if (!other.differs) lastAgreedPosition = history.position();
            else if (!differed) onDivergence(from);
        }
        return !other.differs;
    }

    void onMessage(long from, boolean wantsAnswer, boolean coreStarted, long leader) {
        if (leader != Host.NOBODY) reportedLeader = leader;
        if (wantsAnswer) send(from, false, false);
        // Whatever this core sent before the other existed was lost, just as if the link had been down.
        Core<?> core = replica.core();
        if (coreStarted && core != null) core.reachabilityChanged(from);
    }

    void step(long now) {
        long prefix = replica.history().prefix();
        if (prefix != announced) {
            announced = prefix;
            announce();
            reminderNanos = FIRST_REMINDER_NANOS;
            remindAt = Math.min(remindAt, now + reminderNanos);
        }
        if (!replica.isDue(remindAt, now)) return;
        remindAt = Host.NEVER;
        for (long member : replica.peers().reachable()) {
            if (prefixOf(member) < prefix) {
                send(member, true, false);
                remindAt = now + reminderNanos;
            }
        }
        reminderNanos = Math.min(2 * reminderNanos, LAST_REMINDER_NANOS);
        replica.wakeBy(remindAt);
    }

    /** Exchanges prefixes with a member that has just become reachable, or that this replica is new to. */
    void greet(long member, boolean coreStarted) {
        send(member, true, coreStarted);
        reminderNanos = FIRST_REMINDER_NANOS;
        remindAt = Math.min(remindAt, replica.now() + reminderNanos);
    }

    /** Drops what is known of a member that has gone out of reach, since it may come back with less. */
    void forget(long member) {
        Other other = others.get(member);
        if (other != null && other.differs) other.prefix = UNKNOWN;
        else others.remove(member);
    }

    void tell(long member) {
        send(member, false, false);
    }

    /** The member's prefix when last heard; negative if unknown or not to be trusted. */
    long prefixOf(long member) {
        if (member == replica.self()) return replica.history().prefix();
        Other other = others.get(member);
        return other == null || other.differs ? UNKNOWN : other.prefix;
    }

    /** The furthest prefix of any other member. */
    long furthest() {
        long furthest = UNKNOWN;
        for (Other other : others.values()) {
            if (!other.differs) furthest = Math.max(furthest, other.prefix);
        }
        return furthest;
    }

    /** Who leads, as some voter last said. */
    long reportedLeader() {
        return reportedLeader;
    }

    /** Tells at once those that wait for each advance: learners, and everybody if their results wait for this master. */
    private void announce() {
        if (!replica.route.canVote()) return;
        if (replica.mastership.othersWaitForMe()) replica.peers().reachable().forEach(this::tell);
        else replica.configuration().learners().forEach(this::tell);
    }

    private void send(long member, boolean wantsAnswer, boolean coreStarted) {
        Core<?> core = replica.route.votingCore();
        long leader = core == null ? Host.NOBODY : core.leader();
        replica.send(
                member,
                Message.PROGRESS,
                out -> out.bool(wantsAnswer).bool(coreStarted).i64(leader));
    }

    /** Which side is wrong cannot be seen from here, so the side that is left without a majority stops. */
    private void onDivergence(long from) {
        String where = "differs from that of " + replica.peers().nameOf(from) + " somewhere after position "
                + lastAgreedPosition + " and up to position "
                + replica.history().position();
        LOG.error("The history of {} {}", replica, where);
        replica.count("history.differs");
        tell(from);
        if (!replica.configuration().voters().isQuorum(voter -> !differs(voter))) {
            replica.halt("its history " + where + "; move this member's data aside and start it empty");
        }
    }

    private boolean differs(long member) {
        Other other = others.get(member);
        return other != null && other.differs;
    }
}
