package io.hedgerow.internal.group;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.apply.ApplyWorker;
import io.hedgerow.internal.group.base.DiskTrouble;
import io.hedgerow.internal.group.skip.SkipPoll;
import io.hedgerow.internal.group.transfer.Snapshots;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.history.Lease;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Calls;
import io.hedgerow.internal.shared.Calls.Call;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.storage.Journal;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The calls on a group that are too rare to be batched. Each step asks anew for the group's replica, which may have
 * started over since the last.
 */
final class GroupCalls {
    private static final long TRANSFER_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Supplier<Replica> current;
    private final Supplier<@Nullable DiskTrouble> trouble;
    private final Calls calls;
    private final Journal journal;
    private final Trust trust;
    private final Limits limits;

    GroupCalls(
            Supplier<Replica> current,
            Supplier<@Nullable DiskTrouble> trouble,
            Calls calls,
            Journal journal,
            Trust trust,
            Limits limits) {
        this.current = current;
        this.trouble = trouble;
        this.calls = calls;
        this.journal = journal;
        this.trust = trust;
        this.limits = limits;
    }

    /** Completes with the snapshot's position. */
    CompletableFuture<Long> snapshot() {
        return call(
                "taking a snapshot",
                call -> call.after(
                        replayedPrefix(),
                        prefix -> call.when(
                                () -> hasSnapshotCovering(prefix),
                                () -> call.succeed(replica().snapshots.position()))));
    }

    CompletableFuture<Long> replayedPrefix() {
        return call(
                "replaying the log",
                call -> call.when(
                        () -> running().replay.hasState(),
                        () -> call.succeed(replica().history.prefix())));
    }

    /** Completes with the snapshot's slot. */
    CompletableFuture<Long> snapshotCovering(long slot) {
        return call(
                "taking a snapshot",
                call -> call.when(
                        () -> hasSnapshotCovering(slot),
                        () -> call.succeed(replica().snapshots.slot())));
    }

    CompletableFuture<List<LoggedCommand>> readLog(long position, int limit) {
        return call("reading the log", call -> {
            Replica replica = replica();
            LogReader reader = new LogReader(
                    replica.loop,
                    replica.history,
                    replica.log,
                    replica.applier,
                    replica.definition,
                    limits.chunkBytes(),
                    limit,
                    call,
                    position);
            call.when(replica.replay::isDone, reader::readMore);
        });
    }

    CompletableFuture<Void> switchProtocol(Protocol protocol) {
        return change("switching to " + protocol, call -> switchProtocol(call, protocol));
    }

    CompletableFuture<Void> transferLeadership(String member) {
        return change(
                "making " + member + " lead", call -> favour(call, member, target -> urgeToLead(call, target, 0)));
    }

    CompletableFuture<Void> adoptStateOf(String member) {
        return call("choosing the state of " + member, call -> chooseState(call, replica(), member));
    }

    CompletableFuture<GroupStatus> status(GroupOptions options) {
        return call(
                "reading the status",
                call -> call.succeed(StatusReport.of(replica(), options, trouble.get(), journal, trust)));
    }

    CompletableFuture<Void> handOver(String member) {
        return change(
                "making " + member + " master",
                call -> favour(call, member, target -> call.when(() -> isMaster(target), () -> call.succeed(null))));
    }

    private boolean isMaster(long member) {
        Replica replica = running();
        Lease lease = replica.history.lease();
        return lease.holder() == member && !replica.progress.masterHasRestarted(lease);
    }

    CompletableFuture<Void> pollBeforeSkip(long position, Supplier<List<Long>> leavers) {
        return call("skipping a command", call -> pollBeforeSkip(position, leavers, call));
    }

    private void pollBeforeSkip(long position, Supplier<List<Long>> leavers, Call<Void> call) {
        Replica halted = replica();
        ApplyWorker.Failure failure = halted.applier.failure();
        if (failure == null || failure.position() != position) {
            throw new RejectedException(
                    Reason.CONFLICT, halted + " has not halted at position " + position + " on this member");
        }
        SkipPoll poll = new SkipPoll(
                halted.loop,
                halted.history,
                halted.peers,
                halted.skipAnswers,
                halted.reconfigurer::plan,
                leavers,
                failure,
                limits.callTimeoutNanos());
        // If the replica has started over, another call has had the command skipped meanwhile.
        call.when(() -> replica() != halted || poll.isCarried(), () -> call.succeed(null));
    }

    /** Makes this member's state the one that all must have, and ends the call once that choice is in a snapshot. */
    private static void chooseState(Call<Void> call, Replica replica, String member) {
        String self = replica.peers.nameOf(replica.role.self());
        if (replica.peers.named(member) == Host.NOBODY)
            throw new RejectedException(Reason.NOT_FOUND, "there is no member '" + member + "'");
        if (!member.equals(self))
            throw new RejectedException(
                    Reason.CONFLICT, "this call has reached '" + self + "'; make it on '" + member + "'");
        call.when(() -> replica.isStopped() || (replica.replay.isDone() && !replica.applier.isRestoring()), () -> {
            String stopped = replica.loop.whyStopped();
            if (stopped != null) throw new RejectedException(Reason.STOPPED, stopped);
            String unfit = replica.divergence.whyUnfitToPrevail();
            if (unfit != null) throw new RejectedException(Reason.CONFLICT, unfit);
            call.mayTakeEffect();
            long generation = replica.divergence.prevail();
            call.when(
                    () -> replica.snapshots.renewUnless(replica.snapshots.holdsGeneration(generation)),
                    () -> call.succeed(null));
        });
    }

    private <T> CompletableFuture<T> call(String what, Consumer<Call<T>> body) {
        return calls.run(what + " in " + replica(), body);
    }

    /** A call that must judge by the present state of the group, and not by what this member happens to know. */
    private CompletableFuture<Void> change(String what, Consumer<Call<Void>> body) {
        return call(
                what,
                call -> call.after(replica().intake.barrier(Consistency.LINEARIZABLE), position -> body.accept(call)));
    }

    private void switchProtocol(Call<Void> call, Protocol protocol) {
        call.when(() -> !running().configuration().voters().isJoint(), () -> {
            Configuration now = replica().configuration();
            if (now.protocol() == protocol) {
                call.succeed(null);
                return;
            }
            replica().checkSwitch(protocol);
            Control seal =
                    new Control.Reconfigure(now.sealed(protocol, now.voters().members()));
            submit(call, seal, accepted -> {
                if (accepted) call.succeed(null);
                else switchProtocol(call, protocol);
            });
        });
    }

    private void favour(Call<Void> call, String member, LongConsumer then) {
        long target = replica().peers.named(member);
        if (!running().configuration().voters().contains(target)) {
            throw new RejectedException(Reason.NOT_FOUND, "'" + member + "' is not a voter of " + replica());
        }
        submit(call, new Control.Favour(replica().history.favour().version(), target), accepted -> {
            if (accepted) then.accept(target);
            else favour(call, member, then);
        });
    }

    /** A core tries only once each time that it is asked. */
    private void urgeToLead(Call<Void> call, long target, long notBefore) {
        call.when(
                () -> running().role.leader() == target
                        || (replica().role.canVote() && replica().loop.now() >= notBefore),
                () -> {
                    Replica replica = replica();
                    if (replica.role.leader() == target) {
                        call.succeed(null);
                        return;
                    }
                    replica.loop.run(() ->
                            Objects.requireNonNull(replica.role.votingCore()).transferLeadership(target));
                    urgeToLead(call, target, replica.loop.now() + TRANSFER_RETRY_NANOS);
                });
    }

    private void submit(Call<Void> call, Control control, Consumer<Boolean> then) {
        call.mayTakeEffect();
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        call.after(outcome, then);
        replica().loop.run(() -> replica().controls.submit(control, outcome::complete));
    }

    /** If there is none, this asks for one. */
    private boolean hasSnapshotCovering(long slot) {
        Snapshots snapshots = running().snapshots;
        return snapshots.renewUnless(snapshots.slot() >= slot);
    }

    private Replica running() {
        String why = replica().whyNotServing();
        if (why != null) throw new RejectedException(Reason.STOPPED, why);
        return replica();
    }

    private Replica replica() {
        return current.get();
    }
}
