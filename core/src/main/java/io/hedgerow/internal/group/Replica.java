package io.hedgerow.internal.group;

import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.apply.HaltNote;
import io.hedgerow.internal.group.base.DiskTrouble;
import io.hedgerow.internal.group.base.Route;
import io.hedgerow.internal.group.intake.Intake;
import io.hedgerow.internal.group.lease.MasterHandle;
import io.hedgerow.internal.group.order.Sequencer;
import io.hedgerow.internal.group.propose.Submitter;
import io.hedgerow.internal.group.transfer.Scrutiny;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.Retention;
import io.hedgerow.internal.wire.Decoder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One group on one member. It passes events to its {@linkplain ReplicaParts parts}, and says in which order they
 * {@linkplain #step step}. It belongs to its shard's loop.
 *
 * <p>A command goes from the {@link Intake} to the {@link Submitter}, along the {@link Route} to a core, and comes back
 * through the {@link Sequencer} to the {@link Applier}.
 */
public final class Replica extends ReplicaParts {
    private final LongConsumer companionChanged = this::reachabilityChanged;
    private volatile Configuration published;
    private @Nullable CompletableFuture<Void> machinesClosed;

    Replica(
            Services node,
            Definition definition,
            GroupLog log,
            List<Long> snapshotFiles,
            MasterHandle master,
            HaltNote haltNote,
            Runnable onHalt,
            Consumer<DiskTrouble> onDiskTrouble) {
        super(node, definition, log, snapshotFiles, master, haltNote, onHalt, onDiskTrouble);
        published = definition.first();
    }

    void start(List<Supplier<StateMachine>> machines, Scrutiny scrutiny) {
        applier.open(machines, checkpoints);
        applier.skip(definition.skips());
        snapshots.load(scrutiny);
        peers.register();
        progress.greetAll(false);
        loop.wake();
    }

    /**
     * Takes a message from another member's replica. Nothing is taken from one whose history is known to differ.
     *
     * @throws MalformedException if it cannot be decoded. Nothing has acted on it then, so it costs the connection and never
     *     halts the group.
     */
    public void receive(long from, Decoder in) {
        dispatcher.receive(from, in);
    }

    public void reachabilityChanged(long member) {
        loop.run(() -> {
            grants.reachabilityChanged(member);
            if (member == history.configuration().voters().witness()) return;
            progress.reachabilityChanged(member);
            newsfeed.reachabilityChanged(member);
            divergence.reachabilityChanged(member);
            versions.reachabilityChanged(member);
            Core<?> core = role.core();
            if (core != null) core.reachabilityChanged(member);
        });
    }

    /** Takes in that the member has become doubted, or may begin to vote. */
    public void trustChanged() {
        loop.run(cores::abstainIfDoubted);
    }

    /** Whether this replica no longer stands in the way of clearing the member's doubt. */
    public boolean isCleared() {
        return readmission.isCleared();
    }

    /** Takes in that the cluster's format level has risen. */
    public void levelRaised() {
        loop.wake();
    }

    public void follow(Plan plan) {
        reconfigurer.follow(plan);
        peers.follow(plan);
        if (isStopped()) peers.register(); // it takes no step, and must still reach the others about a skip
        loop.wake();
    }

    /** Whether this replica takes its full part, in a group that has the members that the directory wants. */
    public boolean isSettled() {
        return role.core() != null && reconfigurer.isSettled() && !grants.isDegraded();
    }

    /** Whether the group may depend on one half of its voters; for any thread. */
    public boolean isDegraded() {
        return grants.isDegraded();
    }

    Configuration configuration() {
        return history.configuration();
    }

    /** Rejects a switch of protocol that the format level or the group's quorums cannot bear. */
    void checkSwitch(Protocol next) {
        definition.checkSwitch(
                next, peers.agreedLevel(), configuration().voters().witness() != Host.NOBODY);
        if (!role.wouldSealStopGroup(trust)) return;
        throw new RejectedException(
                RejectedException.Reason.CONFLICT,
                this + " cannot switch while half of its voters and its witness are out of reach: that would end the"
                        + " grant on which it runs");
    }

    /** For any thread. */
    public long group() {
        return definition.id();
    }

    /** The size of the last snapshot, with its checkpoints. */
    public long stateBytes() {
        return snapshots.stateBytes();
    }

    /** The configuration as of the last step; for any thread. */
    public Configuration lastConfiguration() {
        return published;
    }

    /** How many slots the member was behind this one when last heard. */
    public long lagOf(long member) {
        return progress.lagOf(member);
    }

    public Retention.Tenant trimming() {
        return trimming;
    }

    /** Ends all calls and all activity. The future completes once the state machines are closed. */
    @Override
    public CompletableFuture<Void> stop(String why) {
        if (machinesClosed != null) return machinesClosed;
        // An error may have cut an earlier attempt short, so all of this can be repeated.
        loop.stop(why);
        cores.stop();
        mastership.stop();
        calls.stop(why);
        events.stop();
        exports.stop();
        if (!loop.fuse().isBlown()) {
            catchUp.stop();
            uploads.stop();
        }
        machinesClosed = applier.stop();
        return machinesClosed;
    }

    public boolean isStopped() {
        return loop.isStopped();
    }

    @Nullable
    String whyNotServing() {
        return isStopped() ? loop.whyStopped() : divergence.suspension();
    }

    @Override
    public String toString() {
        return loop.label();
    }

    @Override
    void step(long now) {
        // 1. Take in what was decided, since all the rest judges by the history. That may have ended the epoch,
        // or shown that another run of this member has taken over, so only then is it known which core may run.
        cores.deliver(now);
        sequencer.step();
        if (!published.equals(history.configuration())) published = history.configuration();
        if (submitter.isSuperseded()) trust.superseded(history.incarnationOf(role.self()));
        cores.startOrStop();
        route.step();

        // 2. Settle whether this replica may serve and be master, before anything is asked or answered in that name.
        divergence.step(now);
        mastership.step(now);

        // 3. Ask for more, and flush the core once, so that one message to each member carries it all. Control commands
        // go first, or a lease could run out behind users' batches. Timers and subscribers make calls as users do.
        controls.step(now);
        versions.step(now);
        timers.step(now);
        events.step(now);
        submitter.step(now);
        reads.step(now);
        calls.forgetTaken();
        if (cores.flush() || sequencer.canGoOn()) loop.wake();

        // 4. Upkeep. Nobody's command waits for it, so it comes after the core's messages are on their way.
        peers.step(now, companionChanged);
        newsfeed.step(now);
        progress.step(now);
        catchUp.step(now);
        uploads.step(now);
        snapshots.step(now);
        readmission.step(now);
        reconfigurer.step(now);
        grants.step(now);
        calls.step(now);
        if (definition.id() != Definition.DIRECTORY) leaderNews.step();

        // 5. Offer batches early only now that queries and snapshots have had the state of the prefix, and then give
        // the apply thread all its work at once.
        earlyCommit.step(cores.decidedSlots());
        applier.flush();
        loop.wakeBy(cores.wakeTime());
    }
}
