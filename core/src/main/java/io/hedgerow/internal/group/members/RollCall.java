package io.hedgerow.internal.group.members;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.storage.GrantLog;
import io.hedgerow.internal.wire.Decoder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Finds out which voters can vote in the present epoch. A live link does not show that: the member's replica may have
 * halted, be under repair, or have a full disk. So a voter says yes only after a sync. Nothing here bears on safety. It
 * belongs to the loop.
 */
final class RollCall {
    static final long SILENCE_NANOS = Ticks.UNTIL_UNREACHABLE * Ticks.NANOS;
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** What is known of one other voter since the roll call was opened. */
    private static final class Attendance {
        boolean answered;
        boolean able;
        boolean reachesMajority;
        long unansweredSince = Host.NEVER;
    }

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Outbox outbox;
    private final Role role;
    private final GrantLog log;
    private final Map<Long, Attendance> voters = new HashMap<>();
    /** Those whose answer waits for the disk. */
    private final Set<Long> callers = new HashSet<>();

    private long calledAt = Host.NEVER;
    private long pauseNanos;

    RollCall(ReplicaLoop loop, History history, Peers peers, Outbox outbox, Role role, GrantLog log) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.outbox = outbox;
        this.role = role;
        this.log = log;
    }

    /** Calls the voters now if the roll call was closed, and again after pauses that double up to a limit. */
    void keepOpen(long now, long longestPauseNanos) {
        boolean opening = calledAt == Host.NEVER;
        if (!opening && !loop.isDue(calledAt + Math.min(pauseNanos, longestPauseNanos), now)) return;
        pauseNanos = opening ? loop.unhurried(FIRST_PAUSE_NANOS) : Math.min(2 * pauseNanos, longestPauseNanos);
        calledAt = now;
        loop.wakeBy(now + Math.min(pauseNanos, longestPauseNanos));
        long epoch = history.configuration().epoch();
        for (long voter : history.configuration().voters().members()) {
            if (voter == role.self() || !peers.reachable(voter)) continue;
            Attendance attendance = voters.computeIfAbsent(voter, any -> new Attendance());
            attendance.unansweredSince = Math.min(attendance.unansweredSince, now);
            outbox.send(voter, Message.ROLL_CALL, out -> out.varint(epoch));
        }
    }

    /** Forgets all answers. */
    void close() {
        calledAt = Host.NEVER;
        voters.clear();
    }

    /** Asks again at the next step, since a member has come or gone. */
    void forget(long member) {
        voters.remove(member);
        calledAt = Host.NEVER;
    }

    boolean isPresent(long voter, long now) {
        if (voter == role.self()) return role.canVote();
        Attendance attendance = voters.get(voter);
        return attendance != null && attendance.answered && !isAbsent(voter, now);
    }

    /** A voter that has only just been called is neither present nor absent. */
    boolean isAbsent(long voter, long now) {
        if (!peers.reachable(voter)) return true;
        Attendance attendance = voters.get(voter);
        if (attendance == null) return false;
        if (attendance.answered && !attendance.able) return true;
        return attendance.unansweredSince != Host.NEVER
                && loop.isDue(attendance.unansweredSince + SILENCE_NANOS + peers.roundTrip(voter), now);
    }

    /** Whether another voter has said that it reaches a majority, so that work can go by way of it. */
    boolean reachesMajority(long voter) {
        Attendance attendance = voters.get(voter);
        return attendance != null && attendance.reachesMajority;
    }

    /** Reads a call or an answer, and returns what acts on it. */
    Runnable decode(Message kind, long from, Decoder in) {
        long epoch = in.varint();
        if (kind == Message.ROLL_CALL) return () -> onCall(from, epoch);
        boolean able = in.bool();
        boolean reachesMajority = in.bool();
        return () -> {
            Attendance attendance = voters.get(from);
            if (attendance == null || epoch != history.configuration().epoch()) return;
            attendance.answered = true;
            attendance.able = able;
            attendance.reachesMajority = reachesMajority;
            attendance.unansweredSince = Host.NEVER;
        };
    }

    private void onCall(long from, long epoch) {
        if (epoch != history.configuration().epoch() || !callers.add(from)) return;
        log.whenSynced(() -> {
            callers.remove(from);
            boolean reachesMajority = history.configuration().voters().isQuorum(peers::reachable);
            outbox.send(
                    from,
                    Message.ROLL_ANSWER,
                    out -> out.varint(epoch).bool(role.canVote()).bool(reachesMajority));
        });
    }
}
