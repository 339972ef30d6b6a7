package io.hedgerow.internal.client;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Member;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.Codecs;
import io.hedgerow.internal.client.protocol.FramedStream;
import io.hedgerow.internal.client.protocol.Greeting;
import io.hedgerow.internal.client.protocol.GroupInfo;
import io.hedgerow.internal.client.protocol.MemberCodec;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.client.protocol.Replicas;
import io.hedgerow.internal.client.protocol.StatusCodec;
import io.hedgerow.internal.consensus.ProtocolNumbers;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.group.ReplicaExport;
import io.hedgerow.internal.group.ServedGroup;
import io.hedgerow.internal.group.events.EventCursor;
import io.hedgerow.internal.group.events.EventPage;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Turns clients' requests into calls on a node, on its loop, and the calls' results into the fields of replies. */
final class RequestHandler {
    /** A request to a group, with its fields read already: they do not outlast the frame, and the lookup may. */
    private interface GroupCall extends Function<ServedGroup, CompletableFuture<Encoder>> {}

    /** Ends a direct caller's request for a group that this member does not serve. */
    static final class Elsewhere extends RuntimeException {
        private static final long serialVersionUID = 1;

        final transient Replicas replicas;

        Elsewhere(Replicas replicas) {
            super("the group lives elsewhere", null, false, false);
            this.replicas = replicas;
        }
    }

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

    CompletableFuture<Encoder> start(Visitor caller, Op op, Decoder in) {
        if (op.isAdministrative() && !administers) {
            throw new RejectedException(
                    Reason.FORBIDDEN,
                    "'" + node.name() + "' takes that call only at an admin port; its program can open one with"
                            + " adminPort, or allowClientsToAdminister");
        }
        Cluster cluster = node.cluster();
        int level = caller.level;
        return switch (op) {
            case GREET -> give(CompletableFuture.completedFuture(greet(caller, in)), Greeting::write);
            case OPEN_GROUP -> describe(node.group(in.string()), level);
            case CREATE_GROUP -> describe(node.createGroup(in.string(), Codecs.readOptions(in)), level);
            case DELETE_GROUP -> done(node.deleteGroup(in.string()));
            case SKIP_COMMAND -> done(node.skipCommand(in.string(), in.varint()));
            case LIST_GROUPS -> giveAll(CompletableFuture.completedFuture(node.groups()), Codecs::writeString);
            case LIST_MEMBERS -> give(cluster.freshMembers(), (all, out) -> MemberCodec.writeAll(all, level, out));
            case ADD_MEMBER -> added(cluster.add(in.string(), in.string(), in.choice(MemberCodec.ROLES)), level);
            case REPLACE_MEMBER -> added(cluster.replace(in.string(), in.string(), in.string()), level);
            case PROMOTE_MEMBER -> done(cluster.promote(in.string()));
            case REMOVE_MEMBER -> done(cluster.remove(in.string()));
            case MOVE_MEMBER -> done(cluster.updateAddress(in.string(), in.string()));
            case FORMAT_LEVEL -> give(cluster.formatLevel(), Codecs::writeLevel);
            case RAISE_FORMAT_LEVEL -> give(cluster.raiseFormatLevel(), Codecs::writeLevel);
            case BACKUP -> backupPiece(caller.stream, in.varint(), Codecs.readConsistency(in));
            case PLACEMENTS -> giveAll(cluster.placements(), StatusCodec::writePlacement);
            case PING -> ping(in.ids());
            case EXPORT -> export(caller, in.varint(), in.string(), in.varint(), in.varint(), in.varint());
            default -> inGroup(caller, op, in.varint(), in.string(), readGroupCall(caller, op, in));
        };
    }

    private GroupCall readGroupCall(Visitor caller, Op op, Decoder in) {
        return switch (op) {
            case OPEN_SESSION -> group -> submit(group, SessionEntry.opening());
            case SUBMIT -> with(Codecs.readEntry(in), RequestHandler::submit);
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
            case STATUS -> group -> status(group, caller.level);
            case MASTER -> group -> give(group.tenure(), Codecs::writeTenure);
            case MOVE_HOME ->
                with(in.string(), (group, zone) -> done(zone.isEmpty() ? group.clearHome() : group.moveHome(zone)));
            default -> throw new MalformedException(op + " is not a request to a group");
        };
    }

    private Greeting greet(Visitor caller, Decoder in) {
        if (in.i32() != Greeting.MAGIC) throw new MalformedException("it does not speak Hedgerow's client protocol");
        long version = in.varint();
        if (version != Greeting.VERSION) {
            throw new RejectedException(
                    Reason.CONFLICT,
                    "it speaks version " + Greeting.VERSION + " of the client protocol, not " + version);
        }

        if (in.remaining() > 0) {
            caller.level = in.i32();
            caller.direct = in.bool();
        }
        Cluster cluster = node.cluster();
        return new Greeting(
                cluster.id(),
                node.name(),
                maxCommandBytes,
                caller.direct ? List.of() : cluster.members(),
                caller.direct ? Map.of() : node.clientAddresses(),
                node.newestLevel());
    }

    /** A backup that has begun stays with its member, so one that needs a majority begins only where there is one. */
    private CompletableFuture<Encoder> backupPiece(FramedStream client, long index, Consistency consistency) {
        if (index > 0 || consistency == Consistency.STALE) return backups.piece(client, index, consistency);
        return node.cluster()
                .freshMembers()
                .thenComposeAsync(members -> backups.piece(client, index, consistency), loop);
    }

    private CompletableFuture<Encoder> inGroup(Visitor caller, Op op, long id, String name, GroupCall call) {
        if (caller.direct) return inOwnReplica(op, id, call);
        ServedGroup known = node.userGroup(id);
        if (known != null) return call.apply(known);
        // This member may only be behind, and must not say that the group is gone until it is sure.
        return node.cluster()
                .freshMembers()
                .thenApplyAsync(members -> requireGroup(id, name), loop)
                .thenCompose(call);
    }

    /** Nothing is passed on from here, so no call can go round in circles. */
    private CompletableFuture<Encoder> inOwnReplica(Op op, long id, GroupCall call) {
        Whereabouts whereabouts = node.whereabouts();
        GroupHandle own = op.concernsOwnReplica() || whereabouts.serves(id) ? whereabouts.ownReplica(id) : null;
        return own != null ? call.apply(own) : CompletableFuture.failedFuture(new Elsewhere(replicasOf(id)));
    }

    private ServedGroup requireGroup(long id, String name) {
        ServedGroup group = node.userGroup(id);
        if (group == null) throw new RejectedException(Reason.NOT_FOUND, "group '" + name + "' has been deleted");
        return group;
    }

    private static CompletableFuture<Encoder> submit(ServedGroup group, SessionEntry entry) {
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

    private static <A> GroupCall with(A argument, BiFunction<ServedGroup, A, CompletableFuture<Encoder>> call) {
        return group -> call.apply(group, argument);
    }

    private static CompletableFuture<Encoder> added(CompletableFuture<Member> call, int callersLevel) {
        return give(call, (member, out) -> MemberCodec.write(member, callersLevel, out));
    }

    private CompletableFuture<Encoder> describe(CompletableFuture<Group> opening, int callersLevel) {
        return give(
                opening.thenComposeAsync(group -> infoOf((ServedGroup) group), loop),
                (info, out) -> info.write(callersLevel, out));
    }

    /** A client is told of replicas only where this member would have to pass its calls on. */
    private CompletableFuture<GroupInfo> infoOf(ServedGroup group) {
        Replicas replicas = group instanceof GroupHandle ? Replicas.NONE : replicasOf(group.id());
        return group.tenure()
                .exceptionally(unknown -> Optional.empty())
                .thenApply(tenure -> new GroupInfo(group.id(), group.name(), group.options(), tenure, replicas));
    }

    private Replicas replicasOf(long group) {
        return Objects.requireNonNullElse(node.whereabouts().replicasOf(group), Replicas.NONE);
    }

    private static CompletableFuture<Encoder> status(ServedGroup group, int callersLevel) {
        return give(group.status(), (status, out) -> {
            if (Codecs.levelOf(status.protocol()) > callersLevel) {
                throw new RejectedException(
                        Reason.CONFLICT,
                        "group '" + status.name() + "' runs " + status.protocol() + ", which this client's release"
                                + " does not know; upgrade the client");
            }
            StatusCodec.write(status, callersLevel, out);
        });
    }

    /** An export that has begun goes on from its open file, even if the replica is dropped. */
    private CompletableFuture<Encoder> export(
            Visitor caller, long group, String name, long id, long leastPosition, long offset) {
        if (!caller.direct)
            throw new RejectedException(Reason.CONFLICT, "group '" + name + "' is exported only to members");
        if (offset == Visitor.END_OF_EXPORT) {
            caller.endExport(id);
            return CompletableFuture.completedFuture(new Encoder(0));
        }
        if (offset == 0) {
            GroupHandle own =
                    node.whereabouts().serves(group) ? node.whereabouts().ownReplica(group) : null;
            if (own == null) return CompletableFuture.failedFuture(new Elsewhere(replicasOf(group)));
            caller.beginExport(id, () -> own.export(leastPosition));
        }
        return give(caller.readExport(id, offset), ReplicaExport.Piece::write);
    }

    /** Gives those of the groups that this member cannot serve now. */
    private CompletableFuture<Encoder> ping(List<Long> groups) {
        if (groups.size() > Op.MAX_PINGED_GROUPS) throw new MalformedException("a ping names too many groups");
        Map<Long, CompletableFuture<Boolean>> fit = new TreeMap<>();
        for (long id : groups) {
            GroupHandle own = node.whereabouts().serves(id) ? node.whereabouts().ownReplica(id) : null;
            fit.put(
                    id,
                    own == null
                            ? CompletableFuture.completedFuture(false)
                            : own.status()
                                    .handle((status, failure) ->
                                            failure == null && status.state().serves()));
        }
        return CompletableFuture.allOf(fit.values().toArray(CompletableFuture[]::new))
                .thenApply(all -> new Encoder()
                        .ids(fit.entrySet().stream()
                                .filter(group -> !group.getValue().join())
                                .map(Map.Entry::getKey)
                                .toList()));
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
