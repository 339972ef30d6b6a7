package io.hedgerow.internal.client;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Master;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Published;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.api.SubmitOptions;
import io.hedgerow.api.Subscription;
import io.hedgerow.internal.consensus.ProtocolNumbers;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.group.events.EventCursor;
import io.hedgerow.internal.group.events.EventPage;
import io.hedgerow.internal.group.events.Subscriber;
import io.hedgerow.internal.history.Envelope;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** A client's handle on one state machine of a group. */
final class RemoteGroup implements Group {
    private final GroupInfo info;
    private final CallTracker tracker;
    private final Session session;
    private final RemoteMaster master;
    private final int machine;

    RemoteGroup(GroupInfo info, CallTracker tracker, Loop loop) {
        this(info, tracker, new Session(info, tracker), new RemoteMaster(info, tracker, loop), 0);
    }

    private RemoteGroup(GroupInfo info, CallTracker tracker, Session session, RemoteMaster master, int machine) {
        this.info = info;
        this.tracker = tracker;
        this.session = session;
        this.master = master;
        this.machine = machine;
    }

    void heardOf(Optional<Master.Tenure> tenure) {
        master.update(tenure);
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

    @Override
    public Subscription subscribe(long fromPosition, Consumer<Published<byte[]>> listener) {
        return new Subscriber(name(), this::readEvents, listener, tracker.loop(), tracker.callbacks())
                .start(fromPosition);
    }

    /** A subscription outlasts an outage, so a call that has timed out counts as an empty page. */
    private CompletableFuture<EventPage> readEvents(EventCursor from) {
        Consumer<Encoder> fields = out -> from.write(addressMachine(out)).varint(tracker.callTimeoutNanos() / 2);
        return tracker.standingCall(Op.READ_EVENTS, fields, this::readPage).exceptionally(failure -> {
            if (failure instanceof RejectedException refusal && refusal.reason() == RejectedException.Reason.TIMED_OUT)
                return EventPage.empty(from);
            throw new CompletionException(failure);
        });
    }

    private EventPage readPage(Decoder in) {
        EventPage page = EventPage.read(in);
        if (page.events().isEmpty()) tracker.afterPause(tracker::leaveIfCutOff);
        return page;
    }

    @Override
    public CompletableFuture<Integer> version() {
        return tracker.call(Op.VERSION, 0, this::addressMachine, Decoder::i32);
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
        return tracker.call(Op.QUERY, copy.length, fields, Codecs::readResult);
    }

    @Override
    public CompletableFuture<Long> barrier(Consistency consistency) {
        Objects.requireNonNull(consistency);
        return tracker.call(
                Op.BARRIER, 0, out -> Codecs.writeConsistency(consistency, info.address(out)), Decoder::varint);
    }

    @Override
    public Group machine(String name) {
        List<String> machines = info.options().machines();
        if (!machines.contains(name)) {
            throw new IllegalArgumentException(
                    "group '" + name() + "' has no machine '" + name + "', only " + machines);
        }
        return new RemoteGroup(info, tracker, session, master, machines.indexOf(name));
    }

    @Override
    public Master master() {
        if (info.options().masterLease().isZero()) {
            throw new IllegalStateException("group '" + name() + "' was created without a master");
        }
        master.follow();
        return master;
    }

    @Override
    public CompletableFuture<Long> snapshot() {
        return tracker.call(Op.SNAPSHOT, 0, info::address, Decoder::varint);
    }

    @Override
    public CompletableFuture<List<LoggedCommand>> readLog(long position, int limit) {
        return tracker.call(
                Op.READ_LOG,
                0,
                out -> info.address(out).varint(position).i32(limit),
                in -> in.list(Codecs::readCommand));
    }

    @Override
    public CompletableFuture<Void> switchProtocol(Protocol protocol) {
        int index = ProtocolNumbers.of(protocol);
        return tracker.call(Op.SWITCH_PROTOCOL, out -> info.address(out).u8(index));
    }

    @Override
    public CompletableFuture<Void> transferLeadership(String member) {
        Names.checkMember(member);
        return tracker.call(Op.TRANSFER_LEADERSHIP, out -> info.address(out).string(member));
    }

    @Override
    public CompletableFuture<Void> adoptStateOf(String member) {
        Names.checkMember(member);
        return tracker.call(Op.ADOPT_STATE, out -> info.address(out).string(member));
    }

    @Override
    public CompletableFuture<GroupStatus> status() {
        return tracker.call(Op.STATUS, 0, info::address, Codecs::readStatus);
    }
}
