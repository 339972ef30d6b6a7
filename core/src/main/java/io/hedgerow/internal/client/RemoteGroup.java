package io.hedgerow.internal.client;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Master;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Published;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.api.SubmitOptions;
import io.hedgerow.api.Subscription;
import io.hedgerow.internal.client.protocol.Codecs;
import io.hedgerow.internal.client.protocol.GroupInfo;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.client.protocol.StatusCodec;
import io.hedgerow.internal.consensus.ProtocolNumbers;
import io.hedgerow.internal.future.Futures;
import io.hedgerow.internal.group.ServedGroup;
import io.hedgerow.internal.group.events.Bookmark;
import io.hedgerow.internal.group.events.EventCursor;
import io.hedgerow.internal.group.events.EventPage;
import io.hedgerow.internal.group.events.Subscriber;
import io.hedgerow.internal.history.Envelope;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.history.SessionEntry.Verdict;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A handle on one state machine of a group, whose calls travel: a remote client's, or a member's on a placed group. */
final class RemoteGroup implements ServedGroup {
    private final long clusterId;
    private final GroupInfo info;
    private final Caller caller;
    private final Session session;
    private final Supplier<Master> master;
    private final int machine;

    RemoteGroup(long clusterId, GroupInfo info, Caller caller, Supplier<Master> master) {
        this(clusterId, info, caller, new Session(info, caller), master, 0);
    }

    private RemoteGroup(
            long clusterId, GroupInfo info, Caller caller, Session session, Supplier<Master> master, int machine) {
        this.clusterId = clusterId;
        this.info = info;
        this.caller = caller;
        this.session = session;
        this.master = master;
        this.machine = machine;
    }

    @Override
    public long id() {
        return info.id();
    }

    @Override
    public long clusterId() {
        return clusterId;
    }

    @Override
    public GroupOptions options() {
        return info.options();
    }

    @Override
    public String name() {
        return info.name();
    }

    @Override
    public CompletableFuture<Result> submit(byte[] command) {
        return session.submit(machine, command.clone());
    }

    @Override
    public CompletableFuture<Result> submit(byte[] command, SubmitOptions options) {
        if (options.isEmpty()) return submit(command);
        return Envelope.unwrap(session.submit(
                Envelope.ROUTE, Envelope.of(machine, command, options).toBytes()));
    }

    /** Passes on a client's entry under the client's own numbers, so that it applies once whoever repeats it. */
    @Override
    public CompletableFuture<Result> submit(SessionEntry entry) {
        // Bytes that the replica took for garbage would cost this member its connection, and not the client.
        if (entry.machine() == Envelope.ROUTE) Envelope.read(entry.command());
        Consumer<Encoder> fields = out -> Codecs.writeEntry(entry, info.address(out));
        int usersBytes = entry.command().remaining() - (entry.machine() == Envelope.ROUTE ? Envelope.HEADER_BYTES : 0);
        PlainCall<byte[]> call = caller.prepare(Op.SUBMIT, usersBytes, fields, in -> in.raw(in.remaining()));
        return Futures.map(caller.admit(call), reply -> {
            // The client takes any other verdict to mean that its attempt did not apply, and may number it anew.
            if (call.mayHaveHappened && new Decoder(reply).choice(Verdict.ALL) != Verdict.DONE)
                throw new OutcomeUnknownException(call.setback);
            return new Result(reply, 0);
        });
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
        CallTracker tracker = caller.tracker();
        return new Subscriber(
                this, from -> readEvents(from, Long.MAX_VALUE), listener, tracker.loop(), tracker.callbacks());
    }

    /** A subscription outlasts an outage, so a call that has timed out counts as an empty page. */
    @Override
    public CompletableFuture<EventPage> readEvents(EventCursor from, long patienceNanos) {
        long patience = Math.min(patienceNanos, caller.tracker().callTimeoutNanos() / 2);
        Consumer<Encoder> fields = out -> from.write(addressMachine(out)).varint(patience);
        return caller.standingCall(Op.READ_EVENTS, fields, this::readPage).exceptionally(failure -> {
            if (failure instanceof RejectedException refusal && refusal.reason() == RejectedException.Reason.TIMED_OUT)
                return EventPage.empty(from);
            throw new CompletionException(failure);
        });
    }

    private EventPage readPage(Decoder in) {
        EventPage page = EventPage.read(in);
        if (page.events().isEmpty()) caller.tracker().afterPause(caller.route()::heardNothingNew);
        return page;
    }

    @Override
    public CompletableFuture<Optional<Master.Tenure>> tenure() {
        if (info.options().masterLease().isZero()) return CompletableFuture.completedFuture(Optional.empty());
        return caller.call(Op.MASTER, 0, info::address, Codecs::readTenure);
    }

    @Override
    public CompletableFuture<Integer> version() {
        return caller.call(Op.VERSION, 0, this::addressMachine, Decoder::i32);
    }

    private Encoder addressMachine(Encoder out) {
        return info.address(out).string(info.options().machines().get(machine));
    }

    @Override
    public CompletableFuture<Result> query(byte[] query, Consistency consistency) {
        Objects.requireNonNull(consistency);
        byte[] copy = query.clone();
        Consumer<Encoder> fields = out -> {
            Codecs.writeConsistency(consistency, addressMachine(out));
            out.bytes(copy);
        };
        return caller.call(Op.QUERY, copy.length, fields, Codecs::readResult);
    }

    @Override
    public CompletableFuture<Long> barrier(Consistency consistency) {
        Objects.requireNonNull(consistency);
        return caller.call(
                Op.BARRIER, 0, out -> Codecs.writeConsistency(consistency, info.address(out)), Decoder::varint);
    }

    @Override
    public RemoteGroup machine(String name) {
        List<String> machines = info.options().machines();
        if (!machines.contains(name)) {
            throw new IllegalArgumentException(
                    "group '" + name() + "' has no machine '" + name + "', only " + machines);
        }
        return new RemoteGroup(clusterId, info, caller, session, master, machines.indexOf(name));
    }

    @Override
    public Master master() {
        if (info.options().masterLease().isZero()) {
            throw new IllegalStateException("group '" + name() + "' was created without a master");
        }
        return master.get();
    }

    @Override
    public CompletableFuture<Long> snapshot() {
        return caller.call(Op.SNAPSHOT, 0, info::address, Decoder::varint);
    }

    @Override
    public CompletableFuture<List<LoggedCommand>> readLog(long position, int limit) {
        return caller.call(
                Op.READ_LOG,
                0,
                out -> info.address(out).varint(position).i32(limit),
                in -> in.list(Codecs::readCommand));
    }

    @Override
    public CompletableFuture<Void> switchProtocol(Protocol protocol) {
        int index = ProtocolNumbers.of(protocol);
        return caller.callAtLevel(
                Codecs.levelOf(protocol),
                Op.SWITCH_PROTOCOL,
                out -> info.address(out).u8(index),
                Caller::nothing);
    }

    @Override
    public CompletableFuture<Void> transferLeadership(String member) {
        Names.checkMember(member);
        return caller.call(Op.TRANSFER_LEADERSHIP, out -> info.address(out).string(member));
    }

    @Override
    public CompletableFuture<Void> moveHome(String zone) {
        Names.checkZone(zone);
        return caller.call(Op.MOVE_HOME, out -> info.address(out).string(zone));
    }

    @Override
    public CompletableFuture<Void> clearHome() {
        return caller.call(Op.MOVE_HOME, out -> info.address(out).string(""));
    }

    @Override
    public CompletableFuture<Void> adoptStateOf(String member) {
        Names.checkMember(member);
        return caller.call(Op.ADOPT_STATE, out -> info.address(out).string(member));
    }

    @Override
    public CompletableFuture<GroupStatus> status() {
        return caller.call(Op.STATUS, 0, info::address, StatusCodec::read);
    }
}
