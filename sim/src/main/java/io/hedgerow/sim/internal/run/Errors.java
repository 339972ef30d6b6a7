package io.hedgerow.sim.internal.run;

import io.hedgerow.api.Consistency;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.NodeThread;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.world.InjectedError;
import java.util.List;
import java.util.function.Consumer;

/**
 * Throws an {@link Error} in the middle of a step, on any thread. The node may stop, and is then started again; or it may
 * go on, and must then keep every promise.
 */
final class Errors implements Activity {
    private static final List<NodeThread> BUSY = List.of(NodeThread.LOOP, NodeThread.LOG_WRITER, NodeThread.APPLY);

    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Groups groups;
    private final Dice dice;
    private boolean stopped;

    Errors(CheckedCluster checked, Roster roster, Groups groups, Consumer<String> count) {
        this.checked = checked;
        this.roster = roster;
        this.groups = groups;
        cluster = checked.cluster();
        dice = new Dice(cluster.random("errors"));
        roster.excuse((member, cause) -> {
            if (cause instanceof InjectedError) count.accept("fault.error");
            return cause instanceof InjectedError;
        });
    }

    @Override
    public void start() {
        cluster.schedule(dice.millis(100, 1_500), () -> {
            if (stopped) return;
            arm(dice.pick(roster.processes()));
            start();
        });
    }

    @Override
    public void stop() {
        stopped = true;
        cluster.members().forEach(SimulatedMember::callOffErrors);
    }

    /** A program may outlive its node, so the calls that were open must end, with no restart to cut them short. */
    @Override
    public void conclude(Finale finale) {
        SimulatedMember victim = dice.pick(roster.members());
        roster.holdDown(victim);
        victim.throwError(dice.pick(BUSY), (int) dice.scale(1, 30));
        for (String name : groups.names()) {
            groups.handle(victim, name).ifPresent(group -> {
                checked.submit(victim, group, 0);
                checked.query(victim, group, Consistency.LINEARIZABLE);
                checked.watch(victim, "snapshot", group.snapshot());
            });
        }
        finale.awaitCalls();
        victim.callOffErrors();
        roster.release(victim);
        finale.demandProgress();
    }

    private void arm(SimulatedMember member) {
        NodeThread thread = dice.pick(dice.percent(50) ? BUSY : List.of(NodeThread.values()));
        member.throwError(thread, (int) dice.scale(1, thread == NodeThread.LOOP ? 300 : 20));
    }
}
