package io.hedgerow.internal.group;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.group.Calls.Call;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * The calls on a group that are too rare to be batched. Each step asks anew for the group's replica, which may have
 * started over since the last.
 */
final class GroupCalls {
    private static final long TRANSFER_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LocalGroup group;
    private final Services services;

    GroupCalls(LocalGroup group, Services services) {
        this.group = group;
        this.services = services;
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
                        () -> running().reads.hasState(),
                        () -> call.succeed(replica().history().prefix())));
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
        return call("reading the log", call -> new LogReader(replica(), position, limit, call).start());
    }

    CompletableFuture<Void> switchProtocol(Protocol protocol) {
        return change("switching to " + protocol, call -> switchProtocol(call, protocol));
    }

    CompletableFuture<Void> transferLeadership(String member) {
        return change(
                "making " + member + " lead", call -> favour(call, member, target -> urgeToLead(call, target, 0)));
    }

    CompletableFuture<Void> adoptStateOf(String member) {
        return call(
                "choosing the state of " + member, call -> replica().takeover.choose(call, member));
    }

    CompletableFuture<GroupStatus> status() {
        return call("reading the status", call -> call.succeed(StatusReport.of(replica())));
    }

    CompletableFuture<Void> handOver(String member) {
        return change(
                "making " + member + " master",
                call -> favour(
                        call,
                        member,
                        target -> call.when(
                                () -> running().history().lease().holder() == target, () -> call.succeed(null))));
    }

    private <T> CompletableFuture<T> call(String what, Consumer<Call<T>> body) {
        return services.calls().run(what + " in " + replica(), body);
    }

    /** A call that must judge by the present state of the group, and not by what this member happens to know. */
    private CompletableFuture<Void> change(String what, Consumer<Call<Void>> body) {
        return call(
                what,
                call -> call.after(group.handle().barrier(Consistency.LINEARIZABLE), position -> body.accept(call)));
    }

    private void switchProtocol(Call<Void> call, Protocol protocol) {
        call.when(() -> !running().configuration().voters().isJoint(), () -> {
            Configuration current = replica().configuration();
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
            throw new RejectedException(Reason.NOT_FOUND, "'" + member + "' is not a voter of " + replica());
        }
        submit(call, new Control.Favour(replica().history().favour().version(), target), accepted -> {
            if (accepted) then.accept(target);
            else favour(call, member, then);
        });
    }

    /** A core tries only once each time that it is asked. */
    private void urgeToLead(Call<Void> call, long target, long notBefore) {
        call.when(
                () -> running().leader() == target
                        || (replica().route.canVote() && replica().now() >= notBefore),
                () -> {
                    Replica replica = replica();
                    if (replica.leader() == target) {
                        call.succeed(null);
                        return;
                    }
                    replica.run(() ->
                            Objects.requireNonNull(replica.route.votingCore()).transferLeadership(target));
                    urgeToLead(call, target, replica.now() + TRANSFER_RETRY_NANOS);
                });
    }

    private void submit(Call<Void> call, Control control, Consumer<Boolean> then) {
        call.mayTakeEffect();
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        call.after(outcome, then);
        replica().run(() -> replica().controls.submit(control, outcome::complete));
    }

    /** If there is none, this asks for one. */
    private boolean hasSnapshotCovering(long slot) {
        boolean covered = running().snapshots.slot() >= slot;
        if (!covered) replica().snapshots.renew();
        return covered;
    }

    private Replica running() {
        String why = replica().whyNotServing();
        if (why != null) throw new RejectedException(Reason.STOPPED, why);
        return replica();
    }

    private Replica replica() {
        return group.replica();
    }
}
