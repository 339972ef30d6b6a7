package io.hedgerow.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Client;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member.Role;
import io.hedgerow.api.Protocol;
import io.hedgerow.internal.client.ClientPort;
import io.hedgerow.internal.client.ClientSettings;
import io.hedgerow.internal.client.RemoteClient;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.FrameReader;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.kv.internal.Command;
import io.hedgerow.sim.internal.world.SimulatedProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * A conversation with a client, with either side of it played by the input. A malformed frame ends the connection, and
 * no request, whatever it holds, may harm the member.
 */
class ClientFramesFuzzTest extends FuzzTarget {
    private static final String PORT = "a:7001";
    private static final int MAX_COMMAND_BYTES = Limits.DEFAULT.maxCommandBytes();
    private static final Duration PAUSE = Duration.ofMillis(5);
    private static final GroupOptions OPTIONS = GroupOptions.of("kv").withMaster(Duration.ofSeconds(10));
    private static final int BACKUP = 12;

    private enum Side {
        REQUESTS,
        REPLIES
    }

    @Override
    List<byte[]> makeSeeds() throws IOException {
        Member member = serve();
        SimulatedProcess process = member.world.process(member.world.computer("client"));
        Tap tap = new Tap(process.transport());
        member.world.await(converse(connect(process, tap)));
        return List.of(
                Pieces.join(0, Frames.toPieces(member.tap.streams().get(0))),
                Pieces.join(1, Frames.toPieces(tap.streams().get(0))));
    }

    @Override
    boolean feed(byte[] input) throws IOException {
        List<byte[]> pieces = Pieces.split(input);
        List<byte[]> frames = Pieces.rest(pieces).stream().map(Frames::toWire).toList();
        return switch (Pieces.choose(pieces, List.of(Side.values()))) {
            case REQUESTS -> !asksForBackup(frames) && feedMember(frames);
            case REPLIES -> feedClient(frames);
        };
    }

    private boolean feedMember(List<byte[]> frames) throws IOException {
        Member member = serve();
        Wire wire = member.tap.dial(PORT);
        play(member.world, wire, frames);
        assertThat(logged()).doesNotContain("ERROR");
        assertThat(member.world.succeeds(member.node.cluster().freshMembers())).isTrue();
        return wire.isOpen();
    }

    private static boolean feedClient(List<byte[]> frames) {
        World world = new World();
        SimulatedProcess process = world.process(world.computer("client"));
        Tap tap = new Tap(process.transport());
        CompletableFuture<?> ended = converse(connect(process, tap));
        world.runFor(Duration.ofNanos(100_000));
        Wire wire = tap.answer();
        play(world, wire, frames);
        return wire.isOpen() && ended.isDone() && !ended.isCompletedExceptionally();
    }

    private static void play(World world, Wire wire, List<byte[]> frames) {
        for (byte[] frame : frames) {
            wire.deliver(frame);
            world.runFor(PAUSE);
        }
    }

    private static Member serve() throws IOException {
        Member member = new Member();
        ClientPort port = new ClientPort(member.tap, PORT, member.process.loop(), MAX_COMMAND_BYTES);
        port.serve(member.startAlone().node, true);
        member.world.await(member.node.ready());
        return member;
    }

    private static Client connect(SimulatedProcess process, Tap tap) {
        ClientSettings settings = new ClientSettings(
                List.of(PORT), 0, false, Duration.ofSeconds(10).toNanos(), 64 << 20);
        return new RemoteClient(settings, process.loop(), process.callbacks(), tap, () -> {});
    }

    private static CompletableFuture<?> converse(Client client) {
        byte[] command = Command.run(Workload.NESTED, 1 << 20).bytes();
        List<Function<Group, CompletableFuture<?>>> calls = List.of(
                group -> group.submit(command),
                group -> group.submit(Command.compact(2).bytes()),
                group -> refused(group.query(command, Consistency.STALE)),
                group -> group.barrier(Consistency.atLeast(1)),
                group -> group.readLog(1, 10),
                Group::snapshot,
                Group::status,
                group -> group.switchProtocol(Protocol.RAFT),
                group -> group.transferLeadership("a"),
                group -> group.master().handOver("a"),
                group -> client.group(Member.GROUP),
                group -> client.groups(),
                group -> client.cluster().add("b", "b:7000", Role.LEARNER),
                group -> client.cluster().updateAddress("b", "b:7002"),
                group -> client.cluster().replace("b", "c", "c:7000"),
                group -> refused(client.cluster().promote("c")),
                group -> client.cluster().remove("c"),
                group -> client.cluster().freshMembers(),
                group -> refused(client.skipCommand(Member.GROUP, 1000)),
                group -> client.deleteGroup(Member.GROUP));
        CompletableFuture<Group> step = client.createGroup(Member.GROUP, OPTIONS);
        for (var call : calls)
            step = step.thenCompose(group -> call.apply(group).thenApply(result -> group));
        return step;
    }

    private static CompletableFuture<?> refused(CompletableFuture<?> call) {
        return call.handle((result, refusal) -> refusal);
    }

    /** A backup runs on a real thread, which the simulated node cannot have. */
    private static boolean asksForBackup(List<byte[]> frames) {
        FrameReader reader = new FrameReader();
        try {
            for (byte[] bytes : frames) {
                for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
                    ByteBuffer frame = reader.next(rest, 2 * MAX_COMMAND_BYTES);
                    if (frame == null) continue;
                    Decoder request = new Decoder(frame);
                    request.varint();
                    if (request.u8() == BACKUP) return true;
                }
            }
            return false;
        } catch (MalformedException endsTheConnection) {
            return false;
        }
    }
}
