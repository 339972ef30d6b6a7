package io.hedgerow.server.etcd;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.GroupStatus.State;
import io.hedgerow.api.Member;
import io.hedgerow.server.rpc.Call;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Knows whether this member has a leader in etcd's sense, and ends the streams that require one when it has not.
 *
 * <p>Most protocols have no leader to lose. Links mislead too: a relay can stand in for a lost one, and a member that
 * answers pings may be stuck. So it also tries linearizable reads, but only after it was asked, while such streams are
 * open, or while something is wrong. Thread-safe.
 */
public final class LeaderGuard {
    private static final Executor AFTER_A_TICK =
            CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS, Runnable::run);

    // A lease is renewed when a third of it has passed. One of 10 s must then have time to move to another member.
    private static final int TICKS_WITHOUT_MAJORITY = 2;
    private static final int TICKS_WITHOUT_PROGRESS = 6;

    private final Cluster cluster;
    private final Group group;
    private final Set<Call> streams = ConcurrentHashMap.newKeySet();
    private volatile boolean probing;
    private volatile boolean cutOff;

    /** Whether the last read got through although no majority could be reached. */
    private volatile boolean relayed;

    private volatile long lastProgress;
    private @Nullable Probe probe;

    /** A read under way. */
    private static final class Probe {
        int ticksWithoutMajority;
        int ticksWithoutProgress;
        long progress;
        boolean ended;
        boolean sawMajority;
    }

    LeaderGuard(Cluster cluster, Group group) {
        this.cluster = cluster;
        this.group = group;
    }

    static boolean isAskedFor(Call call) {
        return call.metadata("hasleader").equals("true");
    }

    /** The leader's name, or nothing if this member has none. It does not wait for a read. */
    public String leader(GroupStatus status) {
        wake();
        if (status.state() == State.HALTED) return "";
        // A member that is busy with its own trouble answers no read, whoever leads.
        boolean stuck = cutOff && status.state().serves() && progress(status) == lastProgress;
        boolean led = reachesMajority(status) ? !stuck : relayed;
        return led ? status.leader() : "";
    }

    void check() {
        wake();
        if (cutOff) throw Errors.NO_LEADER;
    }

    void guard(Call stream) {
        streams.add(stream);
        stream.onEnd(() -> streams.remove(stream));
        start();
    }

    private void wake() {
        if (!probing) start();
    }

    private synchronized void start() {
        if (probing) return;
        probing = true;
        AFTER_A_TICK.execute(this::tick);
    }

    private void tick() {
        group.status().whenComplete((status, failure) -> {
            if (failure == null) judge(status);
            else stop();
        });
    }

    private synchronized void judge(GroupStatus status) {
        boolean majority = reachesMajority(status);
        if (majority) relayed = false;
        lastProgress = progress(status);
        if (probe == null || (probe.ended && cutOff)) {
            probe = begin(status, majority);
        } else if (!probe.ended) {
            await(probe, status, majority);
        } else {
            probe = null;
            probing = !majority || !streams.isEmpty();
        }
        if (probing) AFTER_A_TICK.execute(this::tick);
    }

    private Probe begin(GroupStatus status, boolean majority) {
        Probe begun = new Probe();
        begun.progress = progress(status);
        begun.sawMajority = majority;
        group.barrier(Consistency.LINEARIZABLE).whenComplete((position, failure) -> ended(begun, failure));
        return begun;
    }

    private void await(Probe waiting, GroupStatus status, boolean majority) {
        waiting.sawMajority |= majority;
        waiting.ticksWithoutMajority = majority ? 0 : waiting.ticksWithoutMajority + 1;
        waiting.ticksWithoutProgress = progress(status) == waiting.progress ? waiting.ticksWithoutProgress + 1 : 0;
        waiting.progress = progress(status);
        // A relay and a long way may each be slow, but then the log grows.
        if (Math.min(waiting.ticksWithoutMajority, waiting.ticksWithoutProgress) >= TICKS_WITHOUT_MAJORITY
                || waiting.ticksWithoutProgress >= TICKS_WITHOUT_PROGRESS) cut();
    }

    private synchronized void ended(Probe read, @Nullable Throwable failure) {
        read.ended = true;
        if (failure == null) {
            cutOff = false;
            relayed = !read.sawMajority;
        } else if (!Errors.is(Errors.TOO_MANY_REQUESTS, failure)) {
            cut();
        }
    }

    /** The replica has stopped. Calls say so themselves, and the first after it is back starts the reads again. */
    private synchronized void stop() {
        cut();
        cutOff = false;
        probe = null;
        probing = false;
    }

    private void cut() {
        cutOff = true;
        relayed = false;
        streams.forEach(stream -> stream.execute(() -> stream.fail(Errors.NO_LEADER)));
    }

    private static long progress(GroupStatus status) {
        return status.decidedPosition() + status.appliedPosition();
    }

    private boolean reachesMajority(GroupStatus status) {
        if (status.state().serves() || status.state() == State.NO_MAJORITY)
            return status.state().serves();
        long reached = cluster.members().stream()
                .filter(member -> member.reachable() && status.voters().contains(member.name()))
                .count();
        boolean witnessed = !status.witnessIdle()
                && cluster.members().stream()
                        .anyMatch(member -> member.role() == Member.Role.WITNESS && member.reachable());
        return 2 * reached + (witnessed ? 1 : 0) > status.voters().size();
    }
}
