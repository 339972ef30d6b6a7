package io.hedgerow.internal.group;

import io.hedgerow.api.StateMachine;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A group as this member hosts it. It outlives its replica, which is made anew if a halt is lifted.
 */
public final class LocalGroup {

    private final Services services;
    private final List<Supplier<StateMachine>> machines;
    final GroupCalls calls;
    final MasterHandle master;
    private final HaltNote haltNote;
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
        calls = new GroupCalls(this, services);
        master = new MasterHandle(services.environment(), calls::handOver);
        haltNote = new HaltNote(
                services.environment().disk(), definition.id(), services.peers().self(), log.reach());
        replica = new Replica(
                services, definition, log, new ArrayList<>(snapshotFiles), master, haltNote, this::startOverIfSkipped);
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
        long position = failedPosition();
        // A replica that knew of the skip from its start has halted in spite of it, and would do so again.
        if (!definition.skips().contains(position) || old.definition.skips().contains(position)) return;
        old.stop(old + " is starting over");
        discardHaltNote();
        replica = new Replica(
                services, definition, old.log, old.snapshots.files(), master, haltNote, this::startOverIfSkipped);
        replica.start(machines);
        Plan plan = old.plan();
        if (plan != null) replica.follow(plan);
    }

    private void discardHaltNote() {
        services.environment().applier(definition.id()).execute(haltNote::discard);
    }

    /** Stops the replica of a group that was deleted, and removes its snapshots. */
    public void delete() {
        Replica old = replica;
        old.stop(old + " has been deleted");
        old.log.discard();
        discardHaltNote();
        for (long slot : old.snapshots.files()) services.deleteSnapshot(old.id(), slot);
    }
}
