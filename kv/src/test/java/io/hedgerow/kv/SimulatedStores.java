package io.hedgerow.kv;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.kv.engine.Engine;
import io.hedgerow.kv.engine.MemoryEngine;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** Three simulated members, each with a store whose timers freeze and die with it. */
final class SimulatedStores {
    static final List<String> MEMBERS = List.of("a", "b", "c");

    static final String GROUP = "store";

    final SimulatedCluster cluster;
    /** By member, or null for a store on the heap. */
    private final Function<String, Engine.Opener> engines;

    private final Map<String, Replica> replicas = new TreeMap<>();
    private final Map<String, KeyValueStore> open = new TreeMap<>();

    SimulatedStores(long seed, Protocol protocol) {
        this(seed, GroupOptions.of("kv").withProtocol(protocol), false);
    }

    SimulatedStores(long seed, GroupOptions options, boolean onDisk) {
        this(seed, options, member -> onDisk ? MemoryEngine::open : null);
    }

    SimulatedStores(long seed, GroupOptions options, Function<String, Engine.Opener> engines) {
        this.engines = engines;
        cluster = SimulatedCluster.withSeed(seed)
                .stateMachine(
                        "kv", (member, group) -> replicas.get(member.name()).newMachine())
                .callTimeout(Duration.ofSeconds(2))
                .snapshotAfterBytes(2000)
                .retention(20, Duration.ofHours(1), 1 << 16)
                .segmentBytes(1 << 16)
                .compareReplies()
                .build();
        MEMBERS.forEach(name -> replicas.put(name, newReplica(name)));
        cluster.startAll().createGroup(GROUP, options);
        MEMBERS.forEach(name ->
                open.put(name, replicas.get(name).open(cluster.member(name).group(GROUP))));
    }

    /** Adds a member that holds no replica of the group, and opens a store there. */
    KeyValueStore onNewHost() {
        SimulatedMember host = cluster.addHosts(1).get(0);
        return new Replica(new Timers(host.name())).open(host.group(GROUP));
    }

    private Replica newReplica(String member) {
        Engine.Opener engine = engines.apply(member);
        return engine != null ? Replica.onDisk(engine, new Timers(member)) : new Replica(new Timers(member));
    }

    KeyValueStore on(String member) {
        return open.get(member);
    }

    /** The stores of the members that are up. */
    List<KeyValueStore> open() {
        return List.copyOf(open.values());
    }

    void crash(String member) {
        cluster.member(member).crash();
        open.remove(member);
        replicas.get(member).close();
    }

    void start(String member) {
        Replica replica = newReplica(member);
        replicas.put(member, replica);
        cluster.member(member).start();
        open.put(member, replica.open(cluster.member(member).group(GROUP)));
    }

    <T> T await(CompletableFuture<T> future) {
        return cluster.await(future);
    }

    private final class Timers implements Scheduler {
        private final String member;
        private boolean closed;

        Timers(String member) {
            this.member = member;
        }

        @Override
        public long nanoTime() {
            return cluster.nanoTime();
        }

        @Override
        public Runnable schedule(long delayNanos, Runnable task) {
            AtomicBoolean cancelled = new AtomicBoolean();
            cluster.schedule(Duration.ofNanos(delayNanos), () -> fire(cancelled, task));
            return () -> cancelled.set(true);
        }

        private void fire(AtomicBoolean cancelled, Runnable task) {
            if (closed || cancelled.get()) return;
            if (cluster.member(member).isFrozen()) cluster.schedule(Duration.ofMillis(50), () -> fire(cancelled, task));
            else task.run();
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
