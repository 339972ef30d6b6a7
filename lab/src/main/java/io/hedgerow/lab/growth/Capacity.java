package io.hedgerow.lab.growth;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.sim.SimulatedCluster;
import java.time.Duration;
import java.util.List;

/**
 * How many commands a simulated cluster takes when its processors are the limit. Each group is kept busy from its leader,
 * as a client that knows the placement would. Three members hold every group, and more hold placed groups, as many each.
 *
 * @param commandsPerS simulated
 * @param errors the commands that failed
 */
public record Capacity(int members, int groups, long commandsPerS, double meanMs, long errors) {
    public static final int COMMAND_BYTES = 1000;
    public static final int GROUPS_PER_MEMBER = 4;

    /** Enough that twice as many add latency and next to no throughput. */
    public static final int OUTSTANDING_PER_GROUP = 128;

    /** Measures for a window of simulated time, after a warm-up of half as long. */
    public static Capacity measure(Protocol protocol, int members, int outstanding, Duration window, long seed) {
        LargeCluster large = new LargeCluster(seed, LargeCluster.REPLICAS, members, builder -> {});
        SimulatedCluster cluster = large.cluster;
        GroupOptions everywhere = GroupOptions.of(LocalCluster.MACHINE).withProtocol(protocol);
        List<Group> groups = large.createGroups(
                members * GROUPS_PER_MEMBER,
                members == LargeCluster.REPLICAS ? everywhere : everywhere.withReplicas(LargeCluster.REPLICAS));
        large.forEach(groups, group -> group.barrier(Consistency.LINEARIZABLE));
        cluster.runFor(Duration.ofSeconds(1)); // for the leaders to settle

        List<Group> atLeaders = large.forEach(
                large.forEach(groups, Group::status),
                status -> cluster.member(status.leader()).node().group(status.name()));
        Load load = new Load(cluster);
        for (Group group : atLeaders) {
            for (int left = outstanding; left > 0; left--) load.submit(group);
        }
        cluster.runFor(window.dividedBy(2));
        load.done = 0;
        load.waitedNanos = 0;
        cluster.runFor(window);
        double meanMs = Math.round((double) load.waitedNanos / (double) Math.max(1, load.done) / 1e4) / 100.0;
        return new Capacity(members, groups.size(), load.done * 1_000_000_000 / window.toNanos(), meanMs, load.errors);
    }

    /** A closed loop: each command that ends is followed by another. */
    private static final class Load {
        private static final Duration AFTER_FAILURE = Duration.ofMillis(10);

        private final SimulatedCluster cluster;
        private final byte[] command = new byte[COMMAND_BYTES];
        long done;
        long waitedNanos;
        long errors;

        Load(SimulatedCluster cluster) {
            this.cluster = cluster;
        }

        void submit(Group group) {
            long start = cluster.nanoTime();
            group.submit(command).whenComplete((result, failure) -> {
                if (failure != null) {
                    errors++;
                    cluster.schedule(AFTER_FAILURE, () -> submit(group));
                    return;
                }
                done++;
                waitedNanos += cluster.nanoTime() - start;
                submit(group);
            });
        }
    }
}
