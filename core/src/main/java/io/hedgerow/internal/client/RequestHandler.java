package io.hedgerow.internal.client;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Master;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.ProtocolNumbers;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.group.events.EventCursor;
import io.hedgerow.internal.group.events.EventPage;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Turns clients' requests into calls on a node, on its loop, and the calls' results into the fields of replies. */
final class RequestHandler {
    /** A request to a group, with its fields read already: they do not outlast the frame, and the lookup may. */
    private interface GroupCall extends Function<GroupHandle, CompletableFuture<Encoder>> {}

    private static final int MAX_EVENT_READS = 65_536;
    private static final long MAX_EVENT_WAIT_NANOS = TimeUnit.SECONDS.toNanos(5);

    final Backups backups;
    private final AtomicInteger eventReads = new AtomicInteger();

    private final ServedNode node;
    private final Loop loop;
    private final int maxCommandBytes;
    private final boolean administers;

    RequestHandler(ServedNode node, Loop loop, int maxCommandBytes, boolean administers) {
        this.node = node;
        backups = new Backups(node);
        this.loop = loop;
        this.maxCommandBytes = maxCommandBytes;
        this.administers = administers;
    }

    CompletableFuture<Encoder> start(FramedStream client, Op op, Decoder in) {
        if (op.isAdministrative() && !administers) {
            throw new RejectedException(
                    Reason.FORBIDDEN,
                    "'" + node.name() + "' takes that call only at an admin port; its program can open one with"
                            + " adminPort, or allowClientsToAdminister");
        }
        Cluster cluster = node.cluster();
        return switch (op) {
            case GREET -> give(CompletableFuture.completedFuture(greet(in)), Greeting::write);
            case OPEN_GROUP -> give(node.group(in.string()), RequestHandler::writeInfo);
            case CREATE_GROUP -> give(node.createGroup(in.string(), Codecs.readOptions(in)), RequestHandler::writeInfo);
            case DELETE_GROUP -> done(node.deleteGroup(in.string()));
            case SKIP_COMMAND -> done(node.skipCommand(in.string(), in.varint()));
            case LIST_GROUPS -> giveAll(CompletableFuture.completedFuture(node.groups()), Codecs::writeString);
            case LIST_MEMBERS -> giveAll(cluster.freshMembers(), Codecs::writeMember);
            case ADD_MEMBER ->
                give(cluster.add(in.string(), in.string(), in.choice(Codecs.ROLES)), Codecs::writeMember);
            case REPLACE_MEMBER -> give(cluster.replace(in.string(), in.string(), in.string()), Codecs::writeMember);
            case PROMOTE_MEMBER -> done(cluster.promote(in.string()));
            case REMOVE_MEMBER -> done(cluster.remove(in.string()));
            case MOVE_MEMBER -> done(cluster.updateAddress(in.string(), in.string()));
            case FORMAT_LEVEL -> give(cluster.formatLevel(), Codecs::writeLevel);
            case RAISE_FORMAT_LEVEL -> give(cluster.raiseFormatLevel(), Codecs::writeLevel);
            case BACKUP -> backupPiece(client, in.varint(), Codecs.readConsistency(in));
            default -> inGroup(in.varint(), in.string(), readGroupCall(op, in));
        };
    }

    private GroupCall readGroupCall(Op op, Decoder in) {
        return switch (op) {
            case OPEN_SESSION -> group -> submit(group, SessionEntry.opening());
            case SUBMIT -> with(readEntry(in), RequestHandler::submit);
            case QUERY -> readQuery(in.string(), Codecs.readConsistency(in), in.bytes());
            case BARRIER ->
                with(Codecs.readConsistency(in), (group, how) -> give(group.barrier(how), Codecs::writeNumber));
            case SNAPSHOT -> group -> give(group.snapshot(), Codecs::writeNumber);
            case READ_LOG -> readLog(in.varint(), in.i32());
            case SWITCH_PROTOCOL -> with(ProtocolNumbers.read(in), (group, next) -> done(group.switchProtocol(next)));
            case ADOPT_STATE -> with(in.string(), (group, member) -> done(group.adoptStateOf(member)));
            case TRANSFER_LEADERSHIP -> with(in.string(), (group, to) -> done(group.transferLeadership(to)));
            case HAND_OVER ->
                with(in.string(), (group, to) -> done(group.master().handOver(to)));
            case READ_EVENTS -> readEvents(in.string(), EventCursor.read(in), in.varint());
            case VERSION ->
                with(
                        in.string(),
                        (group, machine) -> give(group.machine(machine).version(), (version, out) -> out.i32(version)));
            case STATUS -> group -> give(group.status(), Codecs::writeStatus);
            case MASTER -> group -> give(CompletableFuture.completedFuture(tenureOf(group)), Codecs::writeTenure);
            default -> throw new MalformedException(op + " is not a request to a group");
        };
    }

    private Greeting greet(Decoder in) {
        if (in.i32() != Greeting.MAGIC) throw new MalformedException("it does not speak Hedgerow's client protocol");
        long version = in.varint();
        if (version != Greeting.VERSION) {
            throw new RejectedException(
                    Reason.CONFLICT,
                    "it speaks version " + Greeting.VERSION + " of the client protocol, not " + version);
        }

        Cluster cluster = node.cluster();
        return new Greeting(
                cluster.id(),
                node.name(),
                maxCommandBytes,
                cluster.members(),
                node.clientAddresses(),
                node.newestLevel());
    }

    /** A backup that has begun stays with its member, so one that needs a majority begins only where there is one. */
    private CompletableFuture<Encoder> backupPiece(FramedStream client, long index, Consistency consistency) {
        if (index > 0 || consistency == Consistency.STALE) return backups.piece(client, index, consistency);
        return node.cluster()
                .freshMembers()
                .thenComposeAsync(members -> backups.piece(client, index, consistency), loop);
    }

    private CompletableFuture<Encoder> inGroup(long id, String name, GroupCall call) {
        GroupHandle known = node.userGroup(id);
        if (known != null) return call.apply(known);
        // This member may only be behind, and must not say that the group is gone until it is sure.
        return node.cluster()
                .freshMembers()
                .thenApplyAsync(members -> requireGroup(id, name), loop)
                .thenCompose(call);
    }

    private GroupHandle requireGroup(long id, String name) {
        GroupHandle group = node.userGroup(id);
        if (group == null) throw new RejectedException(Reason.NOT_FOUND, "group '" + name + "' has been deleted");
        return group;
    }

    private static SessionEntry readEntry(Decoder in) {
        return new SessionEntry(in.varint(), in.varint(), in.varint(), in.u8(), ByteBuffer.wrap(in.bytes()));
    }

    private static CompletableFuture<Encoder> submit(GroupHandle group, SessionEntry entry) {
        return give(group.submit(entry), (result, out) -> out.raw(result.reply(), 0, result.reply().length));
    }

    private static GroupCall readQuery(String machine, Consistency consistency, byte[] query) {
        return group -> give(group.machine(machine).query(query, consistency), Codecs::writeResult);
    }

    /** Such a request is outside the node's budget while it waits, so there is a limit to their number and their time. */
    private GroupCall readEvents(String machine, EventCursor from, long patienceNanos) {
        long patience = Math.max(0, Math.min(patienceNanos, MAX_EVENT_WAIT_NANOS));
        return group -> {
            if (eventReads.get() >= MAX_EVENT_READS) {
                throw new RejectedException(Reason.OVERLOADED, "this port has " + MAX_EVENT_READS + " subscribers");
            }
            CompletableFuture<EventPage> page = group.machine(machine).readEvents(from, patience);
            eventReads.incrementAndGet();
            page.whenComplete((read, failure) -> eventReads.decrementAndGet());
            return give(page, EventPage::write);
        };
    }

    private static GroupCall readLog(long position, int limit) {
        return group -> giveAll(group.readLog(position, limit), Codecs::writeCommand);
    }

    private static <A> GroupCall with(A argument, BiFunction<GroupHandle, A, CompletableFuture<Encoder>> call) {
        return group -> call.apply(group, argument);
    }

    private static void writeInfo(Group opened, Encoder out) {
        GroupHandle group = (GroupHandle) opened;
        new GroupInfo(group.definition().id(), group.name(), group.definition().options(), tenureOf(group)).write(out);
    }

    private static Optional<Master.Tenure> tenureOf(GroupHandle group) {
        return group.definition().options().masterLease().isZero()
                ? Optional.empty()
                : group.master().current();
    }

    private static CompletableFuture<Encoder> done(CompletableFuture<Void> call) {
        return call.thenApply(nothing -> new Encoder(0));
    }

    private static <T> CompletableFuture<Encoder> giveAll(
            CompletableFuture<List<T>> call, BiConsumer<T, Encoder> writer) {
        return give(call, (items, out) -> out.list(items, writer));
    }

    private static <T> CompletableFuture<Encoder> give(CompletableFuture<T> call, BiConsumer<T, Encoder> writer) {
        return call.thenApply(result -> {
            Encoder out = new Encoder();
            writer.accept(result, out);
            return out;
        });
    }
}
