package io.hedgerow.internal.group;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Master;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Published;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.api.SubmitOptions;
import io.hedgerow.api.Subscription;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.future.Futures;
import io.hedgerow.internal.group.events.Bookmark;
import io.hedgerow.internal.group.events.EventCursor;
import io.hedgerow.internal.group.events.EventPage;
import io.hedgerow.internal.group.events.EventReads;
import io.hedgerow.internal.group.events.Subscriber;
import io.hedgerow.internal.group.intake.Queries;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Envelope;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Levels;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A user's handle on one state machine of a group. */
public final class GroupHandle implements ServedGroup {
    /** Changes groups' homes, which the directory keeps. */
    public interface Homes {
        /** An empty zone clears the home. */
        CompletableFuture<Void> move(long group, String zone);
    }

    private final LocalGroup group;
    private final Homes homes;
    private final int machine;

    /** A handle on the first. */
    public GroupHandle(LocalGroup group, Homes homes) {
        this(group, homes, 0);
    }

    /** A handle for the node's own needs, which never include moving a home. */
    public GroupHandle(LocalGroup group) {
        this(group, (id, zone) -> {
            throw new InvariantViolation("a home is moved through an internal handle", id);
        });
    }

    private GroupHandle(LocalGroup group, Homes homes, int machine) {
        this.group = group;
        this.homes = homes;
        this.machine = machine;
    }

    @Override
    public String name() {
        return group.definition().name();
    }

    @Override
    public CompletableFuture<Result> submit(byte[] command) {
        return group.replica().intake.submit(machine, command);
    }

    @Override
    public CompletableFuture<Result> submit(byte[] command, SubmitOptions options) {
        if (options.isEmpty()) return submit(command);
        if (!group.replica().clock.isInUse()) return refuseOptions();
        byte[] envelope = Envelope.of(machine, command, options).toBytes();
        return Envelope.unwrap(group.replica().intake.submit(Envelope.ROUTE, envelope));
    }

    @Override
    public CompletableFuture<Result> submit(SessionEntry entry) {
        // Every replica would halt on an envelope that it cannot read, or an index that it does not have.
        boolean enveloped = entry.machine() == Envelope.ROUTE;
        int target = enveloped ? Envelope.read(entry.command()).machine() : entry.machine();
        if (target >= options().machines().size()) {
            throw new IllegalArgumentException(group.replica() + " has no machine number " + target);
        }
        if (enveloped && !group.replica().clock.isInUse()) return refuseOptions();
        return group.replica().intake.submit(SessionEntry.ROUTE, entry.toBytes());
    }

    private static CompletableFuture<Result> refuseOptions() {
        String why = Levels.lacksSecond("a command with an idempotency key or a version") + ", and submit it again";
        return CompletableFuture.failedFuture(new RejectedException(RejectedException.Reason.CONFLICT, why));
    }

    @Override
    public Subscription subscribe(long fromPosition, Consumer<Published<byte[]>> listener) {
        return subscriber(listener).start(fromPosition);
    }

    @Override
    public Subscription resume(String bookmark, Consumer<Published<byte[]>> listener) {
        return subscriber(listener).resume(Bookmark.parse(bookmark), clusterId(), id());
    }

    private Subscriber subscriber(Consumer<Published<byte[]>> listener) {
        Environment environment = group.services.environment();
        return new Subscriber(
                this,
                from -> readEvents(from, EventReads.FOR_EVER),
                listener,
                environment.loop(),
                environment.callbacks());
    }

    @Override
    public CompletableFuture<EventPage> readEvents(EventCursor from, long patienceNanos) {
        return group.replica().events.read(machine, from, patienceNanos);
    }

    @Override
    public CompletableFuture<Integer> version() {
        return Futures.map(
                group.replica().intake.query(Queries.VERSION, new byte[] {(byte) machine}, Consistency.LINEARIZABLE),
                result -> new Decoder(result.reply()).i32());
    }

    public Definition definition() {
        return group.definition();
    }

    @Override
    public long id() {
        return group.definition().id();
    }

    @Override
    public long clusterId() {
        return group.services.peers().clusterId();
    }

    @Override
    public GroupOptions options() {
        return group.definition().options();
    }

    @Override
    public CompletableFuture<Optional<Master.Tenure>> tenure() {
        return CompletableFuture.completedFuture(group.master.current());
    }

    /** Begins to prepare this replica's state, from this position on, for another member's backup. */
    public ReplicaExport export(long leastPosition) {
        return new ReplicaExport(group, leastPosition);
    }

    @Override
    public CompletableFuture<Result> query(byte[] query, Consistency consistency) {
        return group.replica().intake.query(machine, query, Objects.requireNonNull(consistency));
    }

    @Override
    public CompletableFuture<Long> barrier(Consistency consistency) {
        return group.replica().intake.barrier(Objects.requireNonNull(consistency));
    }

    @Override
    public GroupHandle machine(String name) {
        List<String> machines = group.definition().options().machines();
        if (!machines.contains(name)) {
            throw new IllegalArgumentException(group.replica() + " has no machine '" + name + "', only " + machines);
        }
        return new GroupHandle(group, homes, machines.indexOf(name));
    }

    @Override
    public Master master() {
        if (group.definition().options().masterLease().isZero()) {
            throw new IllegalStateException(group.replica() + " was created without a master");
        }
        return group.master;
    }

    @Override
    public CompletableFuture<Long> snapshot() {
        return group.calls.snapshot();
    }

    @Override
    public CompletableFuture<List<LoggedCommand>> readLog(long position, int limit) {
        return group.calls.readLog(position, limit);
    }

    @Override
    public CompletableFuture<Void> switchProtocol(Protocol protocol) {
        return group.calls.switchProtocol(Objects.requireNonNull(protocol));
    }

    @Override
    public CompletableFuture<Void> transferLeadership(String member) {
        return group.calls.transferLeadership(Objects.requireNonNull(member));
    }

    @Override
    public CompletableFuture<Void> moveHome(String zone) {
        return homes.move(id(), Names.checkZone(zone));
    }

    @Override
    public CompletableFuture<Void> clearHome() {
        return homes.move(id(), "");
    }

    @Override
    public CompletableFuture<Void> adoptStateOf(String member) {
        return group.calls.adoptStateOf(Objects.requireNonNull(member));
    }

    @Override
    public CompletableFuture<GroupStatus> status() {
        return group.calls.status(options());
    }
}
