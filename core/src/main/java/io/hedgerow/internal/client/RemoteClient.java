package io.hedgerow.internal.client;

import io.hedgerow.api.Client;
import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Placement;
import io.hedgerow.internal.client.protocol.Codecs;
import io.hedgerow.internal.client.protocol.Greeting;
import io.hedgerow.internal.client.protocol.GroupInfo;
import io.hedgerow.internal.client.protocol.MemberCodec;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.client.protocol.StatusCodec;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.future.Futures;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's calls on the cluster as a whole. Its threads and its transport are given to it. */
public final class RemoteClient implements Client {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteClient.class);

    private static final int MAX_PAYLOAD_BYTES = 16 << 20;

    private record Opened(RemoteGroup handle, RemoteMaster master) {}

    private final Loop loop;
    private final CallTracker tracker;
    private final MainRoute main;
    private final Caller caller;
    private final DirectLines lines;
    private final Runnable release;
    /** By group id, so that all handles on a group share one session and one order. Used on the loop. */
    private final Map<Long, Opened> opened = new HashMap<>();

    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    /** Starts connecting. {@code release} is run on closing, once all calls have ended. */
    public RemoteClient(ClientSettings settings, Loop loop, Executor callbacks, Transport transport, Runnable release) {
        this.loop = loop;
        this.release = release;
        CallTracker.Allowance allowance = new CallTracker.Allowance(
                "the client's memory budget", settings.callTimeoutNanos(), settings.memoryBytes(), MAX_PAYLOAD_BYTES);
        tracker = new CallTracker(allowance, loop, callbacks);
        main = new MainRoute(settings, tracker, transport);
        caller = new Caller(tracker, main);
        lines = new DirectLines(
                tracker,
                transport,
                () -> main.greeting().clusterId(),
                member -> Objects.requireNonNullElse(main.addressOf(member), ""));
        loop.fuse().onBlown(cause -> {
            LOG.error("A remote client has closed itself, since a step was cut short", cause);
            tracker.abandon("the client has closed itself, since a step was cut short by " + cause);
            ended.complete(null);
        });
        loop.execute(main::start);
    }

    @Override
    public CompletableFuture<String> member() {
        return caller.call(
                Op.GREET, 0, Greeting::writeRequest, in -> Greeting.read(in).name());
    }

    @Override
    public Map<String, String> addresses() {
        return main.greeting().addresses();
    }

    @Override
    public CompletableFuture<Group> group(String name) {
        return caller.call(Op.OPEN_GROUP, 0, strings(Names.checkGroup(name)), this::readGroup);
    }

    @Override
    public CompletableFuture<Group> createGroup(String name, GroupOptions options) {
        Names.checkGroup(name);
        options.machines().forEach(Names::checkMachine);
        int level = Definition.secondLevelFeature(options).isEmpty() ? Levels.FIRST : Levels.SECOND;
        return caller.callAtLevel(
                level, Op.CREATE_GROUP, out -> Definition.writeOptions(options, out.string(name)), this::readGroup);
    }

    @Override
    public CompletableFuture<Void> deleteGroup(String name) {
        return caller.call(Op.DELETE_GROUP, strings(Names.checkGroup(name)));
    }

    @Override
    public CompletableFuture<Void> skipCommand(String group, long position) {
        Names.checkGroup(group);
        return caller.call(Op.SKIP_COMMAND, out -> out.string(group).varint(position));
    }

    @Override
    public CompletableFuture<List<String>> groups() {
        return caller.call(Op.LIST_GROUPS, 0, out -> {}, in -> in.list(Decoder::string));
    }

    @Override
    public Cluster cluster() {
        return new RemoteCluster();
    }

    @Override
    public synchronized Map<String, Long> backup(OutputStream out, Consistency consistency) throws IOException {
        Objects.requireNonNull(consistency);
        for (long index = 0; ; index++) {
            Decoder piece = backupPiece(index, consistency);
            out.write(piece.bytes());
            if (piece.bool()) {
                out.flush();
                return Codecs.readMap(piece, Decoder::varint);
            }
        }
    }

    @Override
    public void close() {
        loop.execute(this::end);
        ended.join();
        release.run();
    }

    private void end() {
        try {
            main.close();
            lines.close();
            tracker.close("the client was closed");
        } finally {
            ended.complete(null);
        }
    }

    private Decoder backupPiece(long index, Consistency consistency) throws IOException {
        Consumer<Encoder> fields = out -> Codecs.writeConsistency(consistency, out.varint(index));
        try {
            return new Decoder(caller.call(Op.BACKUP, 0, fields, in -> in.raw(in.remaining()))
                    .join());
        } catch (CompletionException e) {
            throw new IOException("the backup failed: " + Futures.unwrap(e).getMessage(), e);
        }
    }

    private Group readGroup(Decoder in) {
        GroupInfo info = GroupInfo.read(in);
        Opened group = opened.computeIfAbsent(info.id(), id -> open(info));
        group.master.update(info.master());
        return group.handle;
    }

    private Opened open(GroupInfo info) {
        boolean placed = !info.replicas().members().isEmpty();
        Caller toGroup = placed ? new Caller(tracker, new ClientRoute(info, main, lines, tracker)) : caller;
        RemoteMaster master = new RemoteMaster(info, toGroup, () -> true);
        return new Opened(new RemoteGroup(main.greeting().clusterId(), info, toGroup, master::followed), master);
    }

    private static Consumer<Encoder> strings(String... fields) {
        return out -> Stream.of(fields).forEach(out::string);
    }

    private final class RemoteCluster implements Cluster {
        @Override
        public long id() {
            return main.greeting().clusterId();
        }

        @Override
        public List<Member> members() {
            return main.greeting().members();
        }

        @Override
        public Runnable onChange(Consumer<List<Member>> listener) {
            return main.memberListeners.add(listener);
        }

        @Override
        public CompletableFuture<List<Member>> freshMembers() {
            return caller.call(Op.LIST_MEMBERS, 0, out -> {}, MemberCodec::readAll);
        }

        @Override
        public CompletableFuture<Member> add(String name, String address, Member.Role role) {
            Consumer<Encoder> names =
                    strings(name.isEmpty() ? name : Names.checkMember(name), Names.checkAddress(address));
            int index = MemberCodec.ROLES.indexOf(role);
            return caller.callAtLevel(
                    MemberCodec.levelOf(role), Op.ADD_MEMBER, names.andThen(out -> out.u8(index)), MemberCodec::read);
        }

        @Override
        public CompletableFuture<Void> promote(String name) {
            return caller.call(Op.PROMOTE_MEMBER, strings(Names.checkMember(name)));
        }

        @Override
        public CompletableFuture<Void> remove(String name) {
            return caller.call(Op.REMOVE_MEMBER, strings(Names.checkMember(name)));
        }

        @Override
        public CompletableFuture<Member> replace(String oldName, String newName, String newAddress) {
            Consumer<Encoder> fields = strings(
                    Names.checkMember(oldName),
                    newName.isEmpty() ? newName : Names.checkMember(newName),
                    Names.checkAddress(newAddress));
            return caller.call(Op.REPLACE_MEMBER, 0, fields, MemberCodec::read);
        }

        @Override
        public CompletableFuture<Void> updateAddress(String name, String address) {
            return caller.call(Op.MOVE_MEMBER, strings(Names.checkMember(name), Names.checkAddress(address)));
        }

        @Override
        public CompletableFuture<List<Placement>> placements() {
            return caller.call(Op.PLACEMENTS, 0, out -> {}, in -> in.list(StatusCodec::readPlacement));
        }

        @Override
        public CompletableFuture<FormatLevel> formatLevel() {
            return caller.call(Op.FORMAT_LEVEL, 0, out -> {}, Codecs::readLevel);
        }

        @Override
        public CompletableFuture<FormatLevel> raiseFormatLevel() {
            return caller.call(Op.RAISE_FORMAT_LEVEL, 0, out -> {}, Codecs::readLevel);
        }
    }
}
