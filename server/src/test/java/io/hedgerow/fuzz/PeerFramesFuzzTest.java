package io.hedgerow.fuzz;

import io.hedgerow.api.Group;
import io.hedgerow.api.Protocol;
import io.hedgerow.kv.KeyValueStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What the others once sent to a member that came back, sent again to that member as it then was. A malformed frame ends
 * the connection. A well-formed lie may halt a group, but nothing may escape into the node's threads.
 */
class PeerFramesFuzzTest extends FuzzTarget {
    private static final List<String> FOUNDERS = List.of("a", "b", "c");
    private static final Duration PAUSE = Duration.ofMillis(2);

    private final List<Member.Left> disks = new ArrayList<>();

    @Override
    List<byte[]> makeSeeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>();
        for (Protocol protocol : Protocol.values()) {
            for (byte[] stream : overhear(protocol)) {
                List<byte[]> frames = Frames.toPieces(stream);
                if (frames.size() > 10) seeds.add(Pieces.join(disks.size() - 1, frames));
            }
        }
        return seeds;
    }

    @Override
    boolean feed(byte[] input) throws IOException {
        List<byte[]> pieces = Pieces.split(input);
        Member member =
                new Member().holding(Pieces.choose(pieces, disks), Map.of()).start(FOUNDERS);
        member.world.runFor(PAUSE.multipliedBy(5));
        Wire wire = member.tap.dial(Member.address("a"));
        for (byte[] piece : Pieces.rest(pieces)) {
            wire.deliver(Frames.toWire(piece));
            member.world.runFor(PAUSE);
        }
        member.world.runFor(Duration.ofMillis(300));
        return wire.isOpen();
    }

    private List<byte[]> overhear(Protocol protocol) throws IOException {
        World world = new World();
        Member a = new Member(world, "a").start(FOUNDERS);
        Member b = new Member(world, "b").start(FOUNDERS);
        Member c = new Member(world, "c").start(FOUNDERS);
        a.create(Member.options(protocol));
        Group group = b.create(Member.options(protocol));
        Member.Left files = a.stop();
        disks.add(files);
        a.process.kill();

        KeyValueStore store = b.open(group);
        world.runFor(Duration.ofSeconds(2));
        Workload.run(world, store);
        Member back = new Member(world, "a").holding(files, Map.of()).start(FOUNDERS);
        world.runFor(Duration.ofMillis(300));
        world.await(back.open(back.create(Member.options(protocol))).put("from", "a"));
        world.await(store.put("from", "b"));
        world.await(store.get("from"));
        world.await(group.transferLeadership("c"));
        world.await(store.put("under", "c"));
        c.process.kill();
        world.runFor(Duration.ofMillis(500));
        world.succeeds(store.put("without", "c"));
        world.succeeds(group.switchProtocol(protocol == Protocol.RAFT ? Protocol.QUEPAXA : Protocol.RAFT));
        return back.tap.streams();
    }
}
