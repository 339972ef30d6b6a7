package io.hedgerow.internal.group.base;

import io.hedgerow.api.Member;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.history.Lease;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Levels;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far the other replicas are, and whether their histories match this one's. Every message says both. Members that
 * seem behind are told of the prefix until they confirm it, after which an idle group is silent. It belongs to the loop.
 */
public final class Progress {
    private static final Logger LOG = LoggerFactory.getLogger(Progress.class);
    private static final long FIRST_REMINDER_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LAST_REMINDER_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long CONFIRMATION_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long UNKNOWN = -1;
    private static final long UNSTATED = 0;

    private static final class Other {
        long prefix = UNKNOWN;
        boolean differs;
        /** These two are from one message, since a clone and its original may take turns under one name. */
        long incarnation = UNSTATED;

        long prefixOfIncarnation = UNKNOWN;
    }

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Outbox outbox;
    private final Role role;
    private final boolean leaseReads;
    private final OverduePrefix overdue;
    private final Map<Long, Other> others = new LinkedHashMap<>(4);
    private long lastAgreedPosition;
    private long announced;
    private long remindAt = Host.NEVER;
    private long reminderNanos = FIRST_REMINDER_NANOS;

    public Progress(ReplicaLoop loop, History history, Peers peers, Outbox outbox, Role role, boolean leaseReads) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.outbox = outbox;
        this.role = role;
        this.leaseReads = leaseReads;
        overdue = new OverduePrefix(
                () -> CONFIRMATION_NANOS + loop.unhurried(FIRST_REMINDER_NANOS) + role.longestRoundTrip());
    }

    /** Takes in the front of a message, and returns whether the rest can be trusted. */
    public boolean heard(long from, long prefix, long checksum) {
        Other other = others.computeIfAbsent(from, member -> new Other());
        other.prefix = prefix;
        if (prefix == history.prefix()) {
            boolean differed = other.differs;
            other.differs = checksum != history.checksum();
            if (!other.differs) lastAgreedPosition = history.position();
            else if (!differed) onDivergence(from);
        }
        return !other.differs;
    }

    /** Reads a {@link Message#PROGRESS}, and returns what acts on it once its front has been {@link #heard}. */
    public Runnable decode(long from, Decoder in) {
        boolean wantsAnswer = in.bool();
        boolean coreStarted = in.bool();
        long leader = in.i64();
        long incarnation = in.remaining() == 0 ? UNSTATED : in.varint();
        return () -> {
            Other other = Objects.requireNonNull(others.get(from));
            other.incarnation = incarnation;
            other.prefixOfIncarnation = other.prefix;
            onMessage(from, wantsAnswer, coreStarted, leader);
        };
    }

    private void onMessage(long from, boolean wantsAnswer, boolean coreStarted, long leader) {
        role.heardOfLeader(leader);
        if (wantsAnswer) send(from, false, false);
        // Whatever this core sent before the other existed was lost, just as if the link had been down.
        Core<?> core = role.core();
        if (coreStarted && core != null) core.reachabilityChanged(from);
    }

    public void step(long now) {
        long prefix = history.prefix();
        if (prefix != announced) {
            announced = prefix;
            overdue.advanced(prefix, now);
            announce();
            reminderNanos = loop.unhurried(FIRST_REMINDER_NANOS);
            remindAt = Math.min(remindAt, now + reminderNanos);
        }
        if (!loop.isDue(remindAt, now)) return;
        remindAt = Host.NEVER;
        for (long member : peers.reachable()) {
            if (needsReminder(member, prefix)) {
                send(member, true, false);
                remindAt = now + reminderNanos;
            }
        }
        reminderNanos = Math.min(2 * reminderNanos, LAST_REMINDER_NANOS);
        loop.wakeBy(remindAt);
    }

    public void greetAll(boolean coreStarted) {
        for (long member : peers.reachable()) greet(member, coreStarted);
    }

    public void reachabilityChanged(long member) {
        if (peers.reachable().contains(member)) greet(member, false);
        else forget(member);
    }

    /** Exchanges prefixes with a member that has just become reachable, or that this replica is new to. */
    private void greet(long member, boolean coreStarted) {
        send(member, true, coreStarted);
        reminderNanos = FIRST_REMINDER_NANOS;
        remindAt = Math.min(remindAt, loop.now() + reminderNanos);
    }

    /** Drops what is known of a member that has gone out of reach, since it may come back with less. */
    private void forget(long member) {
        Other other = others.get(member);
        if (other != null && other.differs) other.prefix = UNKNOWN;
        else others.remove(member);
    }

    public void tell(long member) {
        send(member, false, false);
    }

    /** Tells the member of the prefix, and asks for its own. */
    public void ask(long member) {
        send(member, true, false);
    }

    /** Forgets how far the member was, so that only a new answer can show that it is caught up. */
    public void askAfresh(long member) {
        forget(member);
        greet(member, false);
    }

    /** The members within reach that were beyond this prefix when last heard. */
    public List<Long> aheadOf(long prefix) {
        return others.keySet().stream()
                .filter(member -> prefixOf(member) > prefix && peers.reachable(member))
                .toList();
    }

    /** The member's prefix when last heard; negative if unknown or not to be trusted. */
    public long prefixOf(long member) {
        if (member == role.self()) return history.prefix();
        Other other = others.get(member);
        return other == null || other.differs ? UNKNOWN : other.prefix;
    }

    /**
     * The same for the very incarnation that holds the master's lease. Another may be a clone, whose progress says nothing
     * of what its original still reads. Release 1.0.0 names no incarnation, so there the member has to do.
     */
    public long prefixOfMaster(Lease lease) {
        long member = lease.holder();
        if (member == role.self()) return role.holds(lease) ? history.prefix() : UNKNOWN;
        Other other = others.get(member);
        if (other == null || other.differs) return UNKNOWN;
        if (other.incarnation == lease.incarnation()) return other.prefixOfIncarnation;
        boolean namesNone = other.incarnation == UNSTATED && peers.levelOf(member) < Levels.SECOND;
        return namesNone ? other.prefix : UNKNOWN;
    }

    /** Whether the lease's holder is known to run as another incarnation than the one that won it. */
    public boolean masterHasRestarted(Lease lease) {
        if (lease.holder() == role.self()) return !role.holds(lease);
        Other other = others.get(lease.holder());
        return other != null && other.incarnation != UNSTATED && other.incarnation != lease.incarnation();
    }

    /** How many slots the member was behind this one when last heard, or 0 if it may only be news that is late. */
    public long lagOf(long member) {
        long theirs = prefixOf(member);
        return theirs < 0 || theirs >= overdue.at(loop.now()) ? 0 : Math.max(0, history.prefix() - theirs);
    }

    /** The furthest prefix of any other member. */
    public long furthest() {
        long furthest = UNKNOWN;
        for (Other other : others.values()) {
            if (!other.differs) furthest = Math.max(furthest, other.prefix);
        }
        return furthest;
    }

    /** Tells everybody at once if their results wait for this master. */
    private void announce() {
        if (leaseReads && role.holds(history.lease())) peers.reachable().forEach(this::tell);
    }

    /** A host hears of the directory from one voter, so the others always seem behind to it. */
    private boolean needsReminder(long member, long prefix) {
        long theirs = prefixOf(member);
        if (theirs >= prefix) return false;
        return theirs == UNKNOWN
                || role.group() != Definition.DIRECTORY
                || peers.roleOf(role.self()) != Member.Role.HOST;
    }

    private void send(long member, boolean wantsAnswer, boolean coreStarted) {
        Core<?> core = role.votingCore();
        long leader = core == null ? Host.NOBODY : core.leader();
        outbox.send(
                member,
                Message.PROGRESS,
                out -> out.bool(wantsAnswer).bool(coreStarted).i64(leader).varint(role.incarnation()));
    }

    /** Which side is wrong cannot be seen from here, so the side that is left without a majority stops. */
    private void onDivergence(long from) {
        String where = "differs from that of " + peers.nameOf(from) + " somewhere after position "
                + lastAgreedPosition + " and up to position "
                + history.position();
        LOG.error("The history of {} {}", loop.label(), where);
        loop.count("history.differs");
        tell(from);
        if (!history.configuration().voters().isQuorum(voter -> !differs(voter))) {
            loop.halt("its history " + where + "; move this member's data aside and start it empty");
        }
    }

    private boolean differs(long member) {
        Other other = others.get(member);
        return other != null && other.differs;
    }
}
