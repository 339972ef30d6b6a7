package io.hedgerow.fuzz;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.node.NodeRuntime;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.settings.Sharding;
import io.hedgerow.internal.wal.SegmentedLog;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.kv.engine.MemoryEngine;
import io.hedgerow.server.etcd.ClientUrls;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.internal.world.SimulatedComputer;
import io.hedgerow.sim.internal.world.SimulatedProcess;
import io.hedgerow.spi.MetricsSink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** A whole node with the server's state machines, whose files and connections are open to the test. */
final class Member {
    static final String GROUP = "store";
    private static final long QUOTA = 1 << 20;

    /** The data directory of a member that has stopped, and the content of its files. */
    record Left(Disk.Copy directory, Map<String, byte[]> files) {}

    final World world;
    final SimulatedProcess process;
    final Tap tap;
    int segmentBytes = 16 << 10;
    int level = Levels.NEWEST;
    NodeRuntime node;

    private final SimulatedComputer computer;
    private Replica replica;

    Member(World world, String name) {
        this.world = world;
        computer = world.computer(name);
        process = world.process(computer);
        tap = new Tap(process.transport());
        replica = Replica.onDisk(MemoryEngine::open, world);
    }

    /** Member "a", in a world of its own. */
    Member() {
        this(new World(), "a");
    }

    /** Keeps its store on the heap, so that its snapshots are streams and its stop leaves the whole log to replay. */
    Member onHeap() {
        replica = new Replica(world);
        return this;
    }

    Disk disk() {
        return computer.disk();
    }

    static String address(String name) {
        return name + ":7000";
    }

    static GroupOptions options(Protocol protocol) {
        return GroupOptions.of("kv", ClientUrls.MACHINE).withProtocol(protocol);
    }

    /** Gives it the very directory that a member left, and not a copy, with some of the files replaced. */
    Member holding(Left left, Map<String, byte[]> replaced) throws IOException {
        computer.disk().rollBack(left.directory);
        for (Map.Entry<String, byte[]> each : replaced.entrySet()) {
            try (DiskFile file = process.disk().create(each.getKey())) {
                file.write(ByteBuffer.wrap(each.getValue()), 0);
            }
        }
        return this;
    }

    Member startAlone() throws IOException {
        return start(List.of(computer.name()));
    }

    Member start(List<String> founders) throws IOException {
        Map<String, String> addresses = new TreeMap<>();
        for (String founder : founders) addresses.put(founder, address(founder));
        Map<String, Function<String, StateMachine>> machines = Map.of(
                "kv",
                group -> (group.equals(GROUP) ? replica : Replica.onDisk(MemoryEngine::open, world)).newMachine(),
                ClientUrls.MACHINE,
                group -> new ClientUrls());
        String address = address(computer.name());
        NodeSettings settings = new NodeSettings(
                computer.name(),
                address,
                address,
                "",
                addresses,
                false,
                machines,
                Map.of(),
                Map.of(),
                Limits.DEFAULT,
                Tuning.DEFAULT,
                Sharding.ONE,
                Duration.ofMinutes(1).toNanos(),
                "",
                level,
                MetricsSink.NONE,
                "",
                false,
                Duration.ofMinutes(5).toNanos());
        SegmentedLog log = new SegmentedLog(process.disk(), segmentBytes, process.background(), 1);
        node = NodeRuntime.start(settings, process, log, tap);
        return this;
    }

    Group create(GroupOptions options) {
        world.await(node.ready());
        return world.await(node.createGroup(GROUP, options));
    }

    KeyValueStore open(Group group) {
        return replica.open(group, QUOTA);
    }

    /** Starts alone on its files, and returns whether the store then takes a write. It may refuse to start. */
    boolean recovers() {
        try {
            startAlone();
        } catch (IOException refusal) {
            return false;
        }
        if (!world.succeeds(node.ready())) return false;
        var group = node.group(GROUP);
        if (!world.succeeds(group)) return false;
        return world.succeeds(open(group.join()).put("key", "value"))
                && world.succeeds(group.join().snapshot());
    }

    /** Stops the node in good order, and returns its files. */
    Left stop() {
        replica.close();
        world.await(node.stop());
        Map<String, byte[]> files = new TreeMap<>();
        for (String name : computer.disk().files())
            files.put(name, computer.disk().content(name));
        return new Left(computer.disk().copy(), files);
    }
}
