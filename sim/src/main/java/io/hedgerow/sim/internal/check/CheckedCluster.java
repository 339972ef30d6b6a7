package io.hedgerow.sim.internal.check;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Node;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedClient;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A simulated cluster whose groups run {@link Ledger}s. Whatever they apply, and every call made through this class, is
 * checked against the {@linkplain Violation.Promise promises}. A group's name must not be used again after its deletion.
 */
public final class CheckedCluster {
    /** The name under which the ledger is registered. */
    public static final String LEDGER = "ledger";

    private static final Duration PATROL_EVERY = Duration.ofMillis(100);

    private record Replica(String member, String group) {}

    private record Submitter(Node node, History.Origin origin) {}

    private final SimulatedCluster cluster;
    private final Duration callTimeout;
    private final OpenCalls calls;
    private final Map<String, History> histories = new HashMap<>();
    private final Map<String, Tenures> tenures = new LinkedHashMap<>();
    private final Map<Replica, Submitter> submitters = new HashMap<>();
    private final Map<Replica, Ledger.State> ownDisks = new HashMap<>();
    private final Set<String> retiredGroups = new HashSet<>();
    private final Quirks quirks = new Quirks(this::report);
    private final Map<Replica, Ledger> ledgers = new HashMap<>();
    private final Map<Replica, Long> staleFloors = new HashMap<>();
    private final Map<Replica, History.Origin> sessions = new HashMap<>();
    private final NavigableMap<String, Long> counts = new TreeMap<>();
    private final Map<Replica, BooleanSupplier> ledgerDeaths = new HashMap<>();
    private final Set<String> movingGroups = new HashSet<>();
    private final Set<String> hosts = new HashSet<>();
    private int snapshotBytes = 100;
    private boolean ledgersKeepDisks;
    private Predicate<SimulatedMember> checkpoints = member -> false;

    /** Builds the cluster, with no member started. */
    public CheckedCluster(ClusterBuilder builder) {
        cluster = builder.stateMachine(LEDGER, this::newLedger).build();
        callTimeout = builder.callTimeout();
        calls = new OpenCalls(cluster, this::report);
        cluster.onEvent((member, event) -> quirks.happened(member.name(), event));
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

    /** Has the ledgers that these members make keep their state on disk, in checkpoints. None can go back to memory. */
    public CheckedCluster ledgersOnDisk(Predicate<SimulatedMember> members) {
        checkpoints = members;
        return this;
    }

    /** Wipes the member's disk, and what its ledgers have saved. */
    public void wipe(SimulatedMember member) {
        member.wipe();
        ownDisks.keySet().removeIf(replica -> replica.member.equals(member.name()));
        startsEmpty(member);
    }

    /** Says that a group is being deleted. A late creation may make a namesake, which must not find its ledgers' disks. */
    public void retire(String group) {
        retiredGroups.add(group);
    }

    /** Says that the member has no state, so that even a stale read there must wait for all that has completed by now. */
    public void startsEmpty(SimulatedMember member) {
        histories.forEach(
                (group, history) -> staleFloors.put(new Replica(member.name(), group), history.completedPosition()));
    }

    /** Says that a group is placed. Its calls travel in sessions, and any of its replicas may answer a stale read. */
    public void expectMoves(String group) {
        movingGroups.add(group);
        history(group).expectGaps();
    }

    /** Says that a member is a host, whose calls on every group are as those on a placed one. */
    public void expectHost(SimulatedMember member) {
        hosts.add(member.name());
        histories.values().forEach(History::expectGaps);
    }

    /** A cluster to be founded from a backup of this one. */
    public CheckedCluster successor(ClusterBuilder builder) {
        return new CheckedCluster(builder).snapshotBytes(snapshotBytes).ledgersOnDisk(checkpoints);
    }

    /** Has a group go on from a position of its namesake in the cluster that was backed up. */
    public void inherit(CheckedCluster old, String group, long position) {
        history(group).inherit(old.history(group), position);
        tenures(group).follow(old.tenures(group));
    }

    /** The least position that a read or a backup must show, if it begins now on this member. */
    public long mustSee(SimulatedMember member, String group, Consistency consistency) {
        return mustSee(member.name(), group, consistency);
    }

    /** Makes the periodic checks, and throws whatever violation has been found. */
    public void checkNow() {
        tenures.values().forEach(Tenures::check);
        cluster.runFor(Duration.ZERO);
    }

    public Quirks quirks() {
        return quirks;
    }

    /** The ledger that the member made last for a group, if it has made any. */
    public Optional<Ledger> ledger(SimulatedMember member, String group) {
        return Optional.ofNullable(ledgers.get(new Replica(member.name(), group)));
    }

    /** The ledger of the replica that the member holds now, if it holds one. */
    public Optional<Ledger> heldLedger(SimulatedMember member, String group) {
        BooleanSupplier died = ledgerDeaths.get(new Replica(member.name(), group));
        return ledger(member, group).filter(ledger -> !ledger.isClosed() && died != null && !died.getAsBoolean());
    }

    public History history(String group) {
        return histories.computeIfAbsent(group, name -> {
            History history = new History(name, this::report);
            if (!hosts.isEmpty()) history.expectGaps();
            return history;
        });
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
        return submit(caller(member), originOf(member, group), group, size);
    }

    public CompletableFuture<Result> query(SimulatedMember member, Group group, Consistency consistency) {
        return query(caller(member), group, consistency);
    }

    /** Opens a group for a remote client. */
    public CompletableFuture<Group> open(SimulatedClient client, String group) {
        history(group).expectGaps();
        return watch(client, "opening of " + group, client.client().group(group));
    }

    /** Submits through a handle that {@link #open} gave. */
    public CompletableFuture<Result> submit(SimulatedClient client, Group group, int size) {
        History.Origin origin = sessions.computeIfAbsent(
                new Replica(client.name(), group.name()), key -> new History.Origin(client.name()));
        CompletableFuture<Result> call = submit(Caller.of(client), origin, group, size);
        call.thenRun(() -> count("client.acknowledged"));
        return call;
    }

    public CompletableFuture<Result> query(SimulatedClient client, Group group, Consistency consistency) {
        return query(Caller.of(client), group, consistency);
    }

    public CompletableFuture<List<LoggedCommand>> readLog(SimulatedMember member, Group group, long from, int limit) {
        History history = history(group.name());
        return calls.watch(caller(member), "read of the log", group.readLog(from, limit), (commands, failure) -> {
            if (failure != null || commands.isEmpty()) return;
            commands.forEach(logged -> history.logged(member.name(), logged));
            count("read.log");
        });
    }

    /** Checks only that another call of a running member ends in time, and in one of the three ways. */
    public <T> CompletableFuture<T> watch(SimulatedMember member, String what, CompletableFuture<T> call) {
        return calls.watch(caller(member), what, call, (result, failure) -> {});
    }

    /** The same of a remote client's call. */
    public <T> CompletableFuture<T> watch(SimulatedClient client, String what, CompletableFuture<T> call) {
        return calls.watch(Caller.of(client), what, call, (result, failure) -> {});
    }

    /** Checks from now on that this member is never master while another is. Call it after each of its starts. */
    public void watchMaster(SimulatedMember member, Group group) {
        tenures(group.name()).watch(member.node().name(), group.master(), member.deathWatch());
    }

    /** Whether every call made here has ended, or its process has died. */
    public boolean allCallsEnded() {
        return calls.allEnded();
    }

    /** Has the violation thrown from outside the nodes, which would swallow it. */
    public void report(Violation violation) {
        cluster.schedule(Duration.ZERO, () -> {
            throw violation;
        });
    }

    private CompletableFuture<Result> submit(Caller caller, History.Origin origin, Group group, int size) {
        History history = history(group.name());
        History.Command command = history.submitted(origin, size);
        String what = cluster.tracing() ? "submit #" + command.number + " to " + group.name() : "submit";
        return calls.watch(caller, what, group.submit(command.bytes), (result, failure) -> {
            if (failure == null) history.acknowledged(command, result.position(), Ledger.digestIn(result.reply()));
            if (failure instanceof RejectedException) history.rejected(command);
            count(failure == null ? "command.acknowledged" : "command." + OpenCalls.kindOf(failure));
        });
    }

    private CompletableFuture<Result> query(Caller caller, Group group, Consistency consistency) {
        History history = history(group.name());
        boolean linearizable = isLinearizable(consistency);
        long floor = mustSee(caller.name(), group.name(), consistency);
        String what = cluster.tracing() ? consistency + " read of " + group.name() : "read";
        return calls.watch(caller, what, group.query(new byte[0], consistency), (result, failure) -> {
            if (failure != null) return;
            history.read(caller.name(), floor, linearizable, result.position(), Ledger.digestIn(result.reply()));
            count(linearizable ? "read.linearizable" : "read.weak");
        });
    }

    private long mustSee(String caller, String group, Consistency consistency) {
        if (isLinearizable(consistency)) return history(group).completedPosition();
        if (movingGroups.contains(group) || hosts.contains(caller)) return consistency.minimumPosition();
        return Math.max(consistency.minimumPosition(), staleFloors.getOrDefault(new Replica(caller, group), 0L));
    }

    private static boolean isLinearizable(Consistency consistency) {
        return consistency == Consistency.LINEARIZABLE || consistency == Consistency.LEASE;
    }

    private Tenures tenures(String group) {
        return tenures.computeIfAbsent(group, name -> new Tenures(name, this::report));
    }

    private Caller caller(SimulatedMember member) {
        return Caller.of(member, callTimeout);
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
        if (retiredGroups.contains(group)) ownDisks.remove(replica);
        Ledger.State saved = ownDisks.getOrDefault(replica, Ledger.State.EMPTY);
        Consumer<Ledger.State> ownDisk = state -> {
            if (ledgersKeepDisks) ownDisks.put(replica, state);
        };
        Ledger.Surroundings surroundings = new Ledger.Surroundings(snapshotBytes, ownDisk, cluster::mayThrow, quirks);
        Ledger ledger = checkpoints.test(member)
                ? new DiskLedger(member.name(), history(group), surroundings)
                : new Ledger(member.name(), history(group), saved, surroundings);
        ledgers.put(replica, ledger);
        ledgerDeaths.put(replica, member.deathWatch());
        return ledger;
    }

    private void patrol() {
        tenures.values().forEach(Tenures::check);
        calls.checkDeadlines();
        cluster.schedule(PATROL_EVERY, this::patrol);
    }
}
