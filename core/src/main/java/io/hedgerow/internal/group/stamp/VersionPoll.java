package io.hedgerow.internal.group.stamp;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.context.GroupState;
import io.hedgerow.internal.group.context.Versions;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Levels;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the versions of the state machines that every member has, learners included. Only a member whose own are ahead of
 * the group's asks, so the poll is silent except during an upgrade. An answer counts only while the link that brought it
 * lasts, since its sender may come back with older code. It belongs to the loop.
 */
public final class VersionPoll {
    private static final long FIRST_REMINDER_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LAST_REMINDER_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long FIRST_ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Outbox outbox;
    private final Role role;
    private final GroupClock clock;
    private final GroupState state;

    private final Map<Long, List<Integer>> heard = new TreeMap<>();
    private final Set<Long> askers = new TreeSet<>();
    private List<Integer> proposed = List.of();
    private long askAt;
    private long reminderNanos = FIRST_REMINDER_NANOS;
    private long firstRoundEndsAt = Host.NEVER;

    public VersionPoll(
            ReplicaLoop loop,
            History history,
            Peers peers,
            Outbox outbox,
            Role role,
            GroupClock clock,
            GroupState state) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.outbox = outbox;
        this.role = role;
        this.clock = clock;
        this.state = state;
    }

    /** Reads a {@link Message#VERSIONS}, and returns what acts on it. */
    public Runnable decode(long from, Decoder in) {
        boolean wantsAnswer = in.bool();
        List<Integer> versions = in.list(Decoder::i32);
        return () -> {
            heard.put(from, versions);
            if (wantsAnswer) askers.add(from);
        };
    }

    public void reachabilityChanged(long member) {
        heard.remove(member);
        askAt = 0;
        reminderNanos = FIRST_REMINDER_NANOS;
    }

    public void step(long now) {
        Versions versions = state.versions();
        if (versions == null || (askers.isEmpty() && !isPolling(versions))) return;
        for (long asker : askers) tell(asker, versions, false);
        askers.clear();
        if (!isPolling(versions)) return;
        if (firstRoundEndsAt == Host.NEVER) firstRoundEndsAt = now + FIRST_ROUND_NANOS + 4 * role.longestRoundTrip();
        List<Long> silent = silent();
        if (silent.isEmpty() || !loop.isDue(askAt, now)) return;
        for (long member : silent) tell(member, versions, true);
        askAt = now + reminderNanos + role.longestRoundTrip();
        reminderNanos = Math.min(2 * reminderNanos, LAST_REMINDER_NANOS);
        loop.wakeBy(askAt);
    }

    /**
     * Whether batches should wait a moment for the first answers. Otherwise a new group's first commands would be rejected
     * for want of a version that all its members have.
     */
    boolean isInFirstRound(long now) {
        Versions versions = state.versions();
        if (versions == null) return true;
        return isPolling(versions) && !silent().isEmpty() && !loop.isDue(firstRoundEndsAt, now);
    }

    /** What all members have, if that is more than was agreed or proposed from here; else nothing. */
    List<Integer> news() {
        Versions versions = state.versions();
        if (versions == null || !isPolling(versions)) return List.of();
        List<Integer> common = new ArrayList<>(versions.own());
        for (long member : others()) {
            List<Integer> theirs = heard.get(member);
            if (theirs == null || theirs.size() != common.size()) return List.of();
            for (int index = 0; index < common.size(); index++)
                common.set(index, Math.min(common.get(index), theirs.get(index)));
        }
        boolean rises = IntStream.range(0, common.size())
                .anyMatch(index -> common.get(index) > versions.agreed().get(index));
        return rises && !common.equals(proposed) ? common : List.of();
    }

    /** Notes that a batch is on its way with these. Its origin sees to it that it takes effect. */
    void proposed(List<Integer> versions) {
        proposed = versions;
        loop.count("version.proposed");
    }

    private boolean isPolling(Versions versions) {
        return versions.canRise() && clock.isInUse();
    }

    private List<Long> others() {
        Configuration configuration = history.configuration();
        return Stream.concat(configuration.voters().all().stream(), configuration.learners().stream())
                .filter(member -> member != role.self())
                .toList();
    }

    /** The members that could have answered, and have not. */
    private List<Long> silent() {
        return others().stream()
                .filter(member -> peers.reachable(member) && !heard.containsKey(member))
                .toList();
    }

    private void tell(long member, Versions versions, boolean wantsAnswer) {
        if (peers.levelOf(member) < Levels.SECOND) return;
        outbox.send(
                member,
                Message.VERSIONS,
                out -> out.bool(wantsAnswer).list(versions.own(), (version, into) -> into.i32(version)));
    }
}
