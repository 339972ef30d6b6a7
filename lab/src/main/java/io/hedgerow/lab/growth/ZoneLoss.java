package io.hedgerow.lab.growth;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Placement;
import io.hedgerow.api.Protocol;
import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * What follows when a simulated cluster loses one of its three zones for good. Random members in the other two write to
 * random groups throughout. All times are simulated.
 *
 * @param groupsWithMajority those that had at most one of their three replicas in the lost zone
 * @param repaired those of them that are back at three replicas, on members that are left
 * @param repairSeconds from the loss until the last was, the wait of {@link #REPAIR_AFTER} included
 * @param failedCalls in groups that kept their majority
 * @param miscounted groups whose count of applied commands differs from what their callers were told
 */
public record ZoneLoss(
        int members,
        int membersLost,
        int groups,
        int groupsWithMajority,
        int repaired,
        double repairSeconds,
        long calls,
        long failedCalls,
        double slowestCallMs,
        int miscounted) {
    /** Far below a real cluster's five minutes, in which nothing but pings would be simulated. */
    public static final Duration REPAIR_AFTER = Duration.ofSeconds(5);

    public static final int VOTERS = 5;

    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

    /** Whether every group that kept its majority was repaired, with no call failed and no write lost or doubled. */
    public boolean isClean() {
        return repaired == groupsWithMajority && failedCalls == 0 && miscounted == 0;
    }

    /**
     * Cuts the power of the first zone, which holds two of the directory's five voters, the placer among them.
     *
     * @param progress is told how far the run has got
     */
    public static ZoneLoss measure(Protocol protocol, int members, int groups, long seed, Consumer<String> progress) {
        LargeCluster large = new LargeCluster(seed, VOTERS, members, builder -> builder.repairAfter(REPAIR_AFTER));
        SimulatedCluster cluster = large.cluster;
        progress.accept(members + " members have joined");
        large.createGroups(
                groups,
                GroupOptions.of(LocalCluster.MACHINE).withProtocol(protocol).withReplicas(LargeCluster.REPLICAS));
        progress.accept(groups + " groups have been created");

        List<SimulatedMember> left = new ArrayList<>(large.members);
        left.removeIf(member -> member.zone().equals(LargeCluster.ZONES.get(0)));
        Set<String> leftNames = left.stream().map(SimulatedMember::name).collect(Collectors.toSet());
        cluster.runFor(LOOK_EVERY);
        List<Placement> kept = large.placements(left.get(0)).stream()
                .filter(each ->
                        2 * each.voters().stream().filter(leftNames::contains).count() > each.replicas())
                .toList();
        Writers writers = new Writers(large, left, kept);
        writers.start();

        cluster.runFor(LOOK_EVERY);
        long lostAt = cluster.nanoTime();
        for (SimulatedMember member : large.members) {
            if (!leftNames.contains(member.name())) member.crash();
        }
        int repaired = 0;
        while (repaired < kept.size() && cluster.nanoTime() - lostAt < PATIENCE.toNanos()) {
            cluster.runFor(LOOK_EVERY);
            repaired = countWhole(large.placements(left.get(0)), leftNames);
            progress.accept((cluster.nanoTime() - lostAt) / 1_000_000_000 + " s after the loss, " + repaired
                    + " groups are whole");
        }
        double seconds = Math.round((double) (cluster.nanoTime() - lostAt) / 1e8) / 10.0;
        writers.stop();
        int miscounted = writers.countWrongGroups(large.placements(left.get(0)));
        return new ZoneLoss(
                members,
                members - left.size(),
                groups,
                kept.size(),
                repaired,
                seconds,
                writers.calls,
                writers.failed,
                Math.round((double) writers.slowestNanos / 1e5) / 10.0,
                miscounted);
    }

    private static int countWhole(List<Placement> placements, Set<String> left) {
        return (int) placements.stream()
                .filter(each -> each.state() == Placement.State.SETTLED
                        && each.voters().size() == LargeCluster.REPLICAS
                        && left.containsAll(each.voters()))
                .count();
    }
}
