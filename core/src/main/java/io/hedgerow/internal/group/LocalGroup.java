package io.hedgerow.internal.group;

import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.group.apply.HaltNote;
import io.hedgerow.internal.group.lease.MasterHandle;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.SnapshotStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * A group as this member hosts it. It outlives its replica, which is made anew if a halt is lifted. It is
 * started, changed and deleted on its shard's loop, and any thread may look at it.
 */
public final class LocalGroup {

    final Services services;
    private final List<Supplier<StateMachine>> machines;
    final GroupCalls calls;
    final MasterHandle master;
    private final HaltNote haltNote;
    private volatile Definition definition;
    private volatile Replica replica;

    /** Called on the node's loop. It touches nothing that belongs to the shard. */
    public LocalGroup(
            Services services,
            Definition definition,
            GroupLog log,
            List<Long> snapshotFiles,
            List<Supplier<StateMachine>> machines) {
        this.services = services;
        this.machines = machines;
        this.definition = definition;
        calls = new GroupCalls(
                this::replica, services.calls(), services.journal(), services.trust(), services.limits());
        master = new MasterHandle(
                services.environment().loop(), services.environment().callbacks(), calls::handOver);
        haltNote = new HaltNote(
                services.environment().disk(), definition.id(), services.peers().self(), log.reach());
        replica = new Replica(
                services, definition, log, new ArrayList<>(snapshotFiles), master, haltNote, this::startOverIfSkipped);
    }

    public void start() {
        replica.start(machines);
    }

    public Replica replica() {
        return replica;
    }

    public Definition definition() {
        return definition;
    }

    /** The position of the command at which this replica's state machine threw, or 0. */
    public long failedPosition() {
        return replica.applier.failedPosition();
    }

    /** Completes if the command at this position may be skipped, and is rejected otherwise. */
    public CompletableFuture<Void> pollBeforeSkip(long position) {
        return calls.pollBeforeSkip(position);
    }

    SnapshotStore store() {
        return SnapshotStore.of(definition.id(), services.environment());
    }

    /** Takes in a definition that rules out more commands, and starts over if the replica halted at one of them. */
    public void redefine(Definition next) {
        definition = next;
        Replica current = replica;
        current.loop.run(() -> current.applier.skip(next.skips()));
        startOverIfSkipped();
    }

    /** The halt can come second: on a slow member the command may be queued already when it is ruled out. */
    private void startOverIfSkipped() {
        Replica old = replica;
        long position = failedPosition();
        // A replica that knew of the skip from its start has halted in spite of it, and would do so again.
        if (!definition.skips().contains(position) || old.definition.skips().contains(position)) return;
        old.stop(old + " is starting over");
        old.loop.showHalted(false);
        discardHaltNote();
        replica = new Replica(
                services, definition, old.log, old.snapshots.files(), master, haltNote, this::startOverIfSkipped);
        replica.start(machines);
        Plan plan = old.reconfigurer.plan();
        if (plan != null) replica.follow(plan);
    }

    private void discardHaltNote() {
        services.environment().applier(definition.id()).execute(haltNote::discard);
    }

    /** Stops the replica of a group that was deleted, and removes its snapshots. */
    public void delete() {
        Replica old = replica;
        old.stop(old + " has been deleted");
        old.loop.showHalted(false);
        old.log.discard();
        discardHaltNote();
        for (long slot : old.snapshots.files()) store().delete(slot);
    }
}
