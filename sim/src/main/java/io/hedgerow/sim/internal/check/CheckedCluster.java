package io.hedgerow.sim.internal.check;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Node;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A simulated cluster whose groups run {@link Ledger}s. Whatever they apply, and every call made through this class, is
 * checked against the {@linkplain Violation.Promise promises}. A group's name must not be used again after its deletion.
 */
public final class CheckedCluster {
    /** The name under which the ledger is registered. */
    public static final String LEDGER = "ledger";

    private static final Duration PATROL_EVERY = Duration.ofMillis(100);
    private static final long DEADLINE_SLACK_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final String HALTED = "replica.halted";

    private record Replica(String member, String group) {}

    private record Submitter(Node node, History.Origin origin) {}

    private record OpenCall(
            SimulatedMember member, BooleanSupplier dead, String what, long start, CompletableFuture<?> future) {}

    private final SimulatedCluster cluster;
    private final long callTimeoutNanos;
    private final Map<String, History> histories = new HashMap<>();
    private final Map<String, Tenures> tenures = new LinkedHashMap<>();
    private final Map<Replica, Submitter> submitters = new HashMap<>();
    private final Map<Replica, Ledger.State> ownDisks = new HashMap<>();
    private final Map<String, Long> lastFrozen = new HashMap<>();
    private final List<OpenCall> openCalls = new ArrayList<>();
    private final NavigableMap<String, Long> counts = new TreeMap<>();
    private int snapshotBytes = 100;
    private boolean ledgersKeepDisks;

    /** Builds the cluster, with no member started. */
    public CheckedCluster(ClusterBuilder builder) {
        cluster = builder.stateMachine(LEDGER, this::newLedger).build();
        callTimeoutNanos = builder.callTimeout().toNanos();
        cluster.onEvent((member, event) -> {
            if (event.equals(HALTED)) report(new Violation(Promise.NO_HALT, "a replica on " + member + " halts"));
        });
        patrol();
    }

    public SimulatedCluster cluster() {
        return cluster;
    }

    /** Pads every snapshot by this much. Call it before any member starts. */
    public CheckedCluster snapshotBytes(int bytes) {
        snapshotBytes = bytes;
        return this;
    }

    /** Has ledgers save their state now and then, and report a durable position after a restart. */
    public CheckedCluster ledgersKeepDisks() {
        ledgersKeepDisks = true;
        return this;
    }

    /** Wipes the member's disk, and what its ledgers have saved. */
    public void wipe(SimulatedMember member) {
        member.wipe();
        ownDisks.keySet().removeIf(replica -> replica.member.equals(member.name()));
    }

    public History history(String group) {
        return histories.computeIfAbsent(group, name -> new History(name, this::report));
    }

    /** How calls have ended, by kind, and how many tenures of masters there have been. */
    public NavigableMap<String, Long> counts() {
        NavigableMap<String, Long> all = new TreeMap<>(counts);
        all.put(
                "master.tenure",
                tenures.values().stream().mapToLong(Tenures::count).sum());
        return all;
    }

    /** Submits a new command of this many bytes, at least four. */
    public CompletableFuture<Result> submit(SimulatedMember member, Group group, int size) {
        History history = history(group.name());
        History.Command command = history.submitted(originOf(member, group), size);
        String what = cluster.tracing() ? "submit #" + command.number + " to " + group.name() : "submit";
        return watch(member, what, group.submit(command.bytes), (result, failure) -> {
            if (failure == null) history.acknowledged(command, result.position(), Ledger.digestIn(result.reply()));
            if (failure instanceof RejectedException) history.rejected(command);
            count(failure == null ? "command.acknowledged" : "command." + kindOf(failure));
        });
    }

    public CompletableFuture<Result> query(SimulatedMember member, Group group, Consistency consistency) {
        History history = history(group.name());
        boolean linearizable = consistency == Consistency.LINEARIZABLE || consistency == Consistency.LEASE;
        long floor = linearizable ? history.completedPosition() : consistency.minimumPosition();
        String what = cluster.tracing() ? consistency + " read of " + group.name() : "read";
        return watch(member, what, group.query(new byte[0], consistency), (result, failure) -> {
            if (failure != null) return;
            history.read(member.name(), floor, linearizable, result.position(), Ledger.digestIn(result.reply()));
            count(linearizable ? "read.linearizable" : "read.weak");
        });
    }

    public CompletableFuture<List<LoggedCommand>> readLog(SimulatedMember member, Group group, long from, int limit) {
        History history = history(group.name());
        return watch(member, "read of the log", group.readLog(from, limit), (commands, failure) -> {
            if (failure != null || commands.isEmpty()) return;
            commands.forEach(logged -> history.logged(member.name(), logged));
            count("read.log");
        });
    }

    /** Checks only that another call of a running member ends in time, and in one of the three ways. */
    public <T> CompletableFuture<T> watch(SimulatedMember member, String what, CompletableFuture<T> call) {
        return watch(member, what, call, (result, failure) -> {});
    }

    /** Checks from now on that this member is never master while another is. Call it after each of its starts. */
    public void watchMaster(SimulatedMember member, Group group) {
        tenures.computeIfAbsent(group.name(), name -> new Tenures(name, this::report))
                .watch(member.name(), group.master(), member.deathWatch());
    }

    /** Whether every call made here has ended, or its process has died. */
    public boolean allCallsEnded() {
        openCalls.removeIf(call -> call.future.isDone() || call.dead.getAsBoolean());
        return openCalls.isEmpty();
    }

    /** Has the violation thrown from outside the nodes, which would swallow it. */
    public void report(Violation violation) {
        cluster.schedule(Duration.ZERO, () -> {
            throw violation;
        });
    }

    private <T> CompletableFuture<T> watch(
            SimulatedMember member, String what, CompletableFuture<T> call, BiConsumer<T, @Nullable Throwable> check) {
        BooleanSupplier dead = member.deathWatch();
        cluster.note(member.name(), what);
        openCalls.add(new OpenCall(member, dead, what, cluster.nanoTime(), call));
        call.whenComplete((result, thrown) -> {
            if (dead.getAsBoolean()) return; // nobody is left to see what a dying stack does
            Throwable failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
            if (cluster.tracing()) cluster.note(member.name(), what + ": " + describe(result, failure));
            if (failure == null || failure instanceof HedgerowException) check.accept(result, failure);
            else report(new Violation(Promise.FUTURES_END, member + "'s " + what + " ends with " + failure));
        });
        return call;
    }

    private static String describe(@Nullable Object result, @Nullable Throwable failure) {
        if (failure != null) return kindOf(failure) + ", " + failure.getMessage();
        return result instanceof Result answer ? "done at " + answer.position() : "done";
    }

    private static String kindOf(Throwable failure) {
        return failure instanceof RejectedException ? "rejected" : "unknown";
    }

    private void count(String what) {
        counts.merge(what, 1L, Long::sum);
    }

    private History.Origin originOf(SimulatedMember member, Group group) {
        Replica replica = new Replica(member.name(), group.name());
        Submitter submitter = submitters.get(replica);
        if (submitter == null || submitter.node != member.node()) {
            submitter = new Submitter(member.node(), new History.Origin(member.name()));
            submitters.put(replica, submitter);
        }
        return submitter.origin;
    }

    private Ledger newLedger(SimulatedMember member, String group) {
        Replica replica = new Replica(member.name(), group);
        Ledger.State saved = ownDisks.getOrDefault(replica, Ledger.State.EMPTY);
        return new Ledger(member.name(), history(group), snapshotBytes, saved, state -> {
            if (ledgersKeepDisks) ownDisks.put(replica, state);
        });
    }

    private void patrol() {
        long now = cluster.nanoTime();
        tenures.values().forEach(Tenures::check);
        for (SimulatedMember member : cluster.members()) {
            if (member.isFrozen()) lastFrozen.put(member.name(), now);
        }
        if (!allCallsEnded()) openCalls.forEach(call -> checkDeadline(call, now));
        cluster.schedule(PATROL_EVERY, this::patrol);
    }

    private void checkDeadline(OpenCall call, long now) {
        if (now - call.start < callTimeoutNanos + DEADLINE_SLACK_NANOS) return;
        long awakeSince = Math.max(call.start, lastFrozen.getOrDefault(call.member.name(), 0L));
        if (now - awakeSince < callTimeoutNanos + DEADLINE_SLACK_NANOS) return;
        String what = "%s's %s, begun at %.6f s, has not ended".formatted(call.member, call.what, call.start / 1e9);
        report(new Violation(Promise.FUTURES_END, what));
    }
}
