package io.hedgerow.lab.growth;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.Placement;
import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.lab.testbed.CountingMachine;
import io.hedgerow.lab.testbed.Hardware;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Simulated members on {@linkplain Hardware#STANDARD standard hardware} in three zones: a few voters, and hosts. */
final class LargeCluster {
    static final List<String> ZONES = List.of("east", "north", "west");
    static final int REPLICAS = 3;

    private static final Duration ONE_WAY = Duration.ofNanos(250_000);
    private static final int CALLS_AT_ONCE = 500;

    // Simulated files live in the heap.
    private static final int KEPT_LOG_BYTES = 4 << 20;

    final SimulatedCluster cluster;
    final List<SimulatedMember> members;

    LargeCluster(long seed, int voters, int size, Consumer<ClusterBuilder> adjust) {
        Hardware hardware = Hardware.STANDARD;
        ClusterBuilder builder = SimulatedCluster.withSeed(seed)
                .members(voters)
                .hosts(size - voters)
                .zones(ZONES.toArray(String[]::new))
                .stateMachine(LocalCluster.MACHINE, CountingMachine::new)
                .snapshotAfterBytes(KEPT_LOG_BYTES)
                .retention(Long.MAX_VALUE, Duration.ofDays(1), KEPT_LOG_BYTES)
                .eachLink(link -> link.delay(ONE_WAY).jitter(ONE_WAY.dividedBy(10)))
                .eachComputer(computer -> computer.processorCost(hardware.perTransfer(), hardware.nanosPerByte())
                        .bandwidth(hardware.bytesPerSecond())
                        .disk()
                        .syncLatency(hardware.sync()));
        adjust.accept(builder);
        cluster = builder.start();
        members = cluster.members();
    }

    /** Creates the groups g0, g1 and so on, and returns the first member's handles on them. */
    List<Group> createGroups(int count, GroupOptions options) {
        Node node = members.get(0).node();
        return forEach(IntStream.range(0, count).boxed().toList(), index -> node.createGroup("g" + index, options));
    }

    /** Makes a call for each item, but only so many at once that none waits past its deadline, and gives the results. */
    <T, R> List<R> forEach(List<T> items, Function<T, CompletableFuture<R>> call) {
        List<CompletableFuture<R>> calls = new ArrayList<>();
        for (T item : items) {
            if (calls.size() >= CALLS_AT_ONCE) cluster.await(calls.get(calls.size() - CALLS_AT_ONCE));
            calls.add(call.apply(item));
        }
        return calls.stream().map(cluster::await).toList();
    }

    /** Where the groups live, as one member knows it. */
    List<Placement> placements(SimulatedMember on) {
        return cluster.await(on.node().cluster().placements());
    }
}
