package io.hedgerow.sim.internal.run;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.CommutingHistory;
import io.hedgerow.sim.internal.check.Errands;
import io.hedgerow.sim.internal.check.Registers;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Founds a new cluster from a backup. It must hold the state that the old one had at the backup's positions, take
 * writes, and give out no fencing token that the old one gave out, before the backup or after it.
 */
final class Restoration {
    private static final long MAX_STEPS = 1_000_000;

    private final CheckedCluster old;
    private final Groups groups;
    private final Dice dice;
    private final CheckedCluster restored;
    private final SimulatedCluster cluster;

    Restoration(CheckedCluster old, Groups groups, Dice dice) {
        this.old = old;
        this.groups = groups;
        this.dice = dice;
        ClusterBuilder builder = SimulatedCluster.withSeed(dice.between(1, 1 << 30))
                .members(dice.percent(50) ? 1 : 3)
                .segmentBytes(16 << 10)
                .maxSteps(MAX_STEPS);
        CommutingHistory unused = new CommutingHistory(old::report);
        builder.stateMachine(Registers.NAME, (member, group) -> unused.newMachine(member));
        builder.stateMachine(Errands.NAME, () -> new Errands(Errands.NEWEST_VERSION, false, (steps, step) -> {}));
        if (old.cluster().tracing()) builder.trace(line -> old.cluster().note("new", line));
        restored = old.successor(builder);
        cluster = restored.cluster();
    }

    void check(Backups.Taken backup) {
        backup.positions().forEach((group, position) -> restored.inherit(old, group, position));
        cluster.runFor(Duration.ofNanos(old.cluster().nanoTime())); // the two share the time of day
        for (SimulatedMember founder : cluster.members()) unpack(backup, founder);
        if (dice.percent(30)) interruptFounding();
        cluster.startAll();
        for (String group : groups.names()) {
            if (!backup.positions().containsKey(group)) createAgain(group);
            use(group);
        }
    }

    private void unpack(Backups.Taken backup, SimulatedMember founder) {
        Map<String, Long> positions;
        try {
            positions = founder.restore(new ByteArrayInputStream(backup.bytes()));
        } catch (IOException refusal) {
            throw new Violation(Violation.Promise.WHOLE_BACKUPS, String.valueOf(refusal.getMessage()));
        }
        if (!positions.equals(backup.positions())) {
            throw new Violation(
                    Violation.Promise.WHOLE_BACKUPS, "a backup of " + backup.positions() + " restores " + positions);
        }
    }

    /** The power fails while a founder turns the backup into its first state. */
    private void interruptFounding() {
        SimulatedMember victim = dice.pick(cluster.members());
        victim.disk().interruptAfter(dice.between(1, 50), victim::crash);
        cluster.members().forEach(SimulatedMember::start);
        cluster.runUntil(() -> !victim.isRunning() || victim.node().ready().isDone());
        victim.disk().heal();
    }

    /** As a program does that creates its groups at every start. The new cluster may have no room to place it. */
    private void createAgain(String group) {
        restored.inherit(old, group, 0);
        GroupOptions options = groups.options(group);
        GroupOptions plain = GroupOptions.of(CheckedCluster.LEDGER).withProtocol(options.protocol());
        cluster.createGroup(group, groups.hasMaster(group) ? plain.withMaster(options.masterLease()) : plain);
    }

    private void use(String name) {
        List<SimulatedMember> members = cluster.members();
        List<Group> handles = members.stream().map(member -> member.group(name)).toList();
        int chosen = dice.between(0, members.size() - 1);
        cluster.await(restored.query(members.get(chosen), handles.get(chosen), Consistency.LINEARIZABLE));
        cluster.await(restored.submit(members.get(chosen), handles.get(chosen), 0));
        if (groups.hasMaster(name)) {
            for (int i = 0; i < members.size(); i++) restored.watchMaster(members.get(i), handles.get(i));
            cluster.runUntil(
                    () -> handles.stream().anyMatch(group -> group.master().isMine()));
        }
        restored.checkNow();
    }
}
