package io.hedgerow.internal.group;

import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.checkpoint.Checkpoints;
import io.hedgerow.internal.group.apply.HaltNote;
import io.hedgerow.internal.group.lease.MasterHandle;
import io.hedgerow.internal.group.transfer.Scrutiny;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.SnapshotStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * A group as this member hosts it. It outlives its replica, which is made anew if a halt is lifted or its files are in trouble. It is
 * started, changed and deleted on its shard's loop, and any thread may look at it.
 */
public final class LocalGroup {

    final Services services;
    private final List<Supplier<StateMachine>> machines;
    final GroupCalls calls;
    final MasterHandle master;
    private final DiskRecovery recovery;
    private HaltNote haltNote;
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
        recovery = new DiskRecovery(services.environment(), this::goBackToCheckpoint);
        calls = new GroupCalls(
                this::replica,
                recovery::current,
                services.calls(),
                services.journal(),
                services.trust(),
                services.limits());
        master = new MasterHandle(
                services.environment().loop(), services.environment().callbacks(), calls::handOver);
        haltNote = new HaltNote(
                services.environment().disk(), definition.id(), services.peers().self(), log.reach());
        replica = newReplica(log, new ArrayList<>(snapshotFiles));
    }

    public void start() {
        replica.start(machines, Scrutiny.LENGTHS);
    }

    /** As {@link Replica#stop}, for good. */
    public CompletableFuture<Void> stop(String why) {
        recovery.stop();
        return replica.stop(why);
    }

    public Replica replica() {
        return replica;
    }

    public Definition definition() {
        return definition;
    }

    /** Whether the group counts this replica among its own, and the directory is not moving it away. */
    public boolean isAdmitted() {
        long self = services.peers().self();
        Definition wanted = definition;
        Configuration current = replica.lastConfiguration();
        if (wanted.isPlaced() && !wanted.assignment().voters().contains(self)) return false;
        return current.includes(self) && current.plan() >= wanted.joinedAt(self);
    }

    /** Whether this group no longer stands in the way of clearing the member's doubt. One that will start over still does. */
    public boolean isCleared() {
        return recovery.current() == null && replica.isCleared();
    }

    /** The position of the command at which this replica's state machine threw, or 0. */
    public long failedPosition() {
        return replica.applier.failedPosition();
    }

    /** Completes if the command at this position may be skipped, and is rejected otherwise. */
    public CompletableFuture<Void> pollBeforeSkip(long position) {
        return calls.pollBeforeSkip(position, () -> definition.assignment().leavers());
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
        if (recovery.current() != null) return;
        // A replica that knew of the skip from its start has halted in spite of it, and would do so again.
        if (!definition.skips().contains(position) || old.definition.skips().contains(position)) return;
        old.stop(old + " is starting over");
        discardHaltNote();
        startOver(old, Scrutiny.LENGTHS);
    }

    private void goBackToCheckpoint(Scrutiny scrutiny) {
        Replica old = replica;
        haltNote = haltNote.afterGoingBack(old.log.reach(), old.submitter.incarnation());
        startOver(old, scrutiny);
    }

    private Replica newReplica(GroupLog log, List<Long> snapshotFiles) {
        return new Replica(
                services,
                definition,
                log,
                snapshotFiles,
                master,
                haltNote,
                this::startOverIfSkipped,
                trouble -> recovery.begin(replica, trouble));
    }

    private void startOver(Replica old, Scrutiny scrutiny) {
        old.loop.showHalted(false);
        replica = newReplica(old.log, old.snapshots.files());
        replica.start(machines, scrutiny);
        Plan plan = old.reconfigurer.plan();
        if (plan != null) replica.follow(plan);
    }

    private void discardHaltNote() {
        services.environment().applier(definition.id()).execute(haltNote::discard);
    }

    /** Stops the replica of a group that was deleted, and removes its snapshots. */
    public void delete() {
        Replica old = replica;
        CompletableFuture<Void> closed = stop(old + " has been deleted");
        if (!List.of().equals(old.applier.machinesOnDisk())) {
            Checkpoints folders = new Checkpoints(store().disk(), definition.id());
            closed.thenRunAsync(folders::deleteAll, store().writer());
        }
        old.loop.showHalted(false);
        old.log.discard();
        discardHaltNote();
        for (long slot : old.snapshots.files()) store().delete(slot);
    }
}
