package io.hedgerow.internal.group;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.GroupStatus.State;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.group.Calls.Call;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * A group as this member hosts it: its replica, which is made anew if a halt is lifted, and the calls on it that are
 * too rare to be batched.
 */
public final class LocalGroup {
    private static final long TRANSFER_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Services services;
    private final List<Supplier<StateMachine>> machines;
    final MasterHandle master;
    private volatile Definition definition;
    private volatile Replica replica;

    /** Starts the group's replica. Called on the loop. */
    public LocalGroup(
            Services services,
            Definition definition,
            GroupLog log,
            List<Long> snapshotFiles,
            List<Supplier<StateMachine>> machines) {
        this.services = services;
        this.machines = machines;
        this.definition = definition;
        master = new MasterHandle(services.environment(), this::handOver);
        replica = new Replica(
                services, definition, log, new ArrayList<>(snapshotFiles), master, this::startOverIfSkipped);
        replica.start(machines);
    }

    public Replica replica() {
        return replica;
    }

    public Definition definition() {
        return definition;
    }

    public GroupHandle handle() {
        return new GroupHandle(this, 0);
    }

    /** The position of the command at which this replica's state machine threw, or 0. */
    public long failedPosition() {
        return replica.applier.failedPosition();
    }

    /** Takes in a definition that rules out more commands, and starts over if the replica halted at one of them. */
    public void redefine(Definition next) {
        definition = next;
        Replica current = replica;
        current.run(() -> current.applier.skip(next.skips()));
        startOverIfSkipped();
    }

    /** The halt can come second: on a slow member the command may be queued already when it is ruled out. */
    private void startOverIfSkipped() {
        Replica old = replica;
        if (!definition.skips().contains(failedPosition())) return;
        old.stop(old + " is starting over");
        replica = new Replica(services, definition, old.log, old.snapshots.files(), master, this::startOverIfSkipped);
        replica.start(machines);
        Plan plan = old.plan();
        if (plan != null) replica.follow(plan);
    }

    /** Stops the replica of a group that was deleted, and removes its snapshots. */
    public void delete() {
        Replica old = replica;
        old.stop(old + " has been deleted");
        old.log.discard();
        Disk disk = services.environment().disk();
        for (long slot : old.snapshots.files()) {
            String name = SnapshotFile.name(old.id(), slot);
            services.environment().snapshotWriter().execute(() -> SnapshotFile.deleteQuietly(disk, name));
        }
    }

    /** Completes with the snapshot's position. */
    CompletableFuture<Long> snapshot() {
        return call(
                "taking a snapshot",
                call -> call.after(
                        replayedPrefix(),
                        prefix -> call.when(
                                () -> hasSnapshotCovering(prefix), () -> call.succeed(replica.snapshots.position()))));
    }

    CompletableFuture<Long> replayedPrefix() {
        return call(
                "replaying the log",
                call -> call.when(
                        () -> running().isReplayed(),
                        () -> call.succeed(replica.history().prefix())));
    }

    /** Completes with the snapshot's slot. */
    CompletableFuture<Long> snapshotCovering(long slot) {
        return call(
                "taking a snapshot",
                call -> call.when(() -> hasSnapshotCovering(slot), () -> call.succeed(replica.snapshots.slot())));
    }

    CompletableFuture<List<LoggedCommand>> readLog(long position, int limit) {
        return call("reading the log", call -> new LogReader(replica, position, limit, call).start());
    }

    CompletableFuture<Void> switchProtocol(Protocol protocol) {
        return change("switching to " + protocol, call -> switchProtocol(call, protocol));
    }

    CompletableFuture<Void> transferLeadership(String member) {
        return change(
                "making " + member + " lead",
                call -> favour(call, member, target -> {
                    long[] nextAttemptAt = {0};
                    call.when(
                            () -> {
                                CoreHost<?> core = running().route.ownCore();
                                if (replica.leader() == target) return true;
                                if (core != null && replica.now() >= nextAttemptAt[0]) {
                                    nextAttemptAt[0] = replica.now() + TRANSFER_RETRY_NANOS;
                                    replica.run(() -> core.core().transferLeadership(target));
                                }
                                return false;
                            },
                            () -> call.succeed(null));
                }));
    }

    CompletableFuture<GroupStatus> status() {
        return call("reading the status", call -> call.succeed(describe()));
    }

    private CompletableFuture<Void> handOver(String member) {
        return change(
                "making " + member + " master",
                call -> favour(
                        call,
                        member,
                        target -> call.when(
                                () -> running().history().lease().holder() == target, () -> call.succeed(null))));
    }

    private <T> CompletableFuture<T> call(String what, Consumer<Call<T>> body) {
        return services.calls().run(what + " in " + replica, body);
    }

    /** A call that must judge by the present state of the group, and not by what this member happens to know. */
    private CompletableFuture<Void> change(String what, Consumer<Call<Void>> body) {
        return call(
                what, call -> call.after(handle().barrier(Consistency.LINEARIZABLE), position -> body.accept(call)));
    }

    private void switchProtocol(Call<Void> call, Protocol protocol) {

        call.when(() -> !running().configuration().voters().isJoint(), () -> {
            Configuration current = replica.configuration();
            if (current.protocol() == protocol) {
                call.succeed(null);
                return;
            }
            Control seal = new Control.Reconfigure(
                    current.sealed(protocol, current.voters().members()));
            submit(call, seal, accepted -> {
                if (accepted) call.succeed(null);
                else switchProtocol(call, protocol);
            });
        });
    }

    private void favour(Call<Void> call, String member, LongConsumer then) {
        long target = services.peers().named(member);
        if (!running().configuration().voters().contains(target)) {
            throw new RejectedException(Reason.NOT_FOUND, "'" + member + "' is not a voter of " + replica);
        }
        submit(call, new Control.Favour(replica.history().favour().version(), target), accepted -> {
            if (accepted) then.accept(target);
            else favour(call, member, then);
        });
    }

    private void submit(Call<Void> call, Control control, Consumer<Boolean> then) {
        call.mayTakeEffect();
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        call.after(outcome, then);
        replica.run(() -> replica.controls.submit(control, outcome::complete));
    }

    /** If there is none, this asks for one. */
    private boolean hasSnapshotCovering(long slot) {
        boolean covered = running().snapshots.slot() >= slot;
        if (!covered) replica.snapshots.renew();
        return covered;
    }

    private Replica running() {
        String why = replica.whyStopped();
        if (why != null) throw new RejectedException(Reason.STOPPED, why);
        return replica;
    }

    private GroupStatus describe() {
        Peers peers = services.peers();
        History history = replica.history();
        Configuration configuration = history.configuration();
        Map<String, Long> lag = new TreeMap<>();
        for (long member : peers.reachable()) lag.put(peers.nameOf(member), replica.lagOf(member));
        State state = state();
        return new GroupStatus(
                definition().name(),
                configuration.protocol(),
                state,
                detail(state),
                peers.nameOf(replica.leader()),
                configuration.version(),
                configuration.voters().all().stream().map(peers::nameOf).toList(),
                configuration.learners().stream().map(peers::nameOf).toList(),
                history.position(),
                replica.applier.position(),
                replica.log.index.firstPosition(history.position()),
                replica.snapshots.position(),
                history.checksum(),
                Collections.unmodifiableMap(lag));
    }

    private State state() {
        if (replica.isStopped()) return State.HALTED;
        boolean damaged = replica.log.lostVotesBeyond(replica.history().prefix())
                || (replica.snapshots.isLoaded() && replica.catchUp.isStuckAtDamage());
        if (damaged) return State.REPAIRING;
        if (!services.journal().obstacle().isEmpty()) return State.DISK_FULL;
        return replica.core() == null || !replica.catchUp.describe().isEmpty() ? State.CATCHING_UP : State.SERVING;
    }

    private String detail(State state) {
        return switch (state) {
            case SERVING -> "";
            case DISK_FULL -> services.journal().obstacle();
            case HALTED -> String.valueOf(replica.whyStopped());
            case CATCHING_UP -> replica.catchUp.describe();
            case REPAIRING ->
                ("needs healthy members to mend " + replica.log.damage() + " " + replica.catchUp.describe()).strip();
        };
    }
}
