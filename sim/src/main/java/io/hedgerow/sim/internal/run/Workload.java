package io.hedgerow.sim.internal.run;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The users: bursts of commands and reads on random members, with quiet spells between. */
final class Workload {
    private static final int LARGE_BYTES = 6000;

    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Groups groups;
    private final Settings settings;
    private final Dice dice;
    private final int readPercent;
    private final int largePercent;
    private boolean stopped;

    Workload(CheckedCluster checked, Roster roster, Groups groups, Settings settings) {
        this.checked = checked;
        this.cluster = checked.cluster();
        this.roster = roster;
        this.groups = groups;
        this.settings = settings;
        dice = new Dice(cluster.random("workload"));
        readPercent = dice.between(10, 40);
        largePercent = dice.pick(List.of(0, 1, 5));
    }

    void start() {
        if (stopped) return;
        burst();
        cluster.schedule(dice.percent(4) ? dice.millis(300, 1_500) : dice.millis(10, 400), this::start);
    }

    void stop() {
        stopped = true;
    }

    /** A few calls on one group, close enough in time to race. */
    void burst() {
        String group = dice.pick(groups.names());
        long spanMicros = 10 + 8 * settings.latency().toNanos() / 1000;
        for (int calls = dice.between(1, 4); calls > 0; calls--) {
            cluster.schedule(dice.micros(1, spanMicros), () -> call(dice.pick(roster.members()), group));
        }
    }

    private void call(SimulatedMember member, String name) {
        if (stopped || member.isFrozen() || !groups.names().contains(name)) return;
        groups.handle(member, name).ifPresent(group -> {
            if (dice.percent(readPercent)) read(member, group);
            else write(member, group);
        });
    }

    private void write(SimulatedMember member, Group group) {
        CompletableFuture<Result> last = submit(member, group);
        for (int more = dice.between(0, 10); more > 0; more--) last = submit(member, group);
        // A read elsewhere, the instant that a write is acknowledged, is the one most likely to be stale.
        if (dice.percent(readPercent))
            last.thenRun(() -> cluster.schedule(Duration.ZERO, () -> readElsewhere(group.name())));
    }

    private CompletableFuture<Result> submit(SimulatedMember member, Group group) {
        return checked.submit(member, group, dice.percent(largePercent) ? LARGE_BYTES : dice.between(4, 40));
    }

    /** Frozen members are asked too: their reads are waiting when they wake. */
    private void readElsewhere(String name) {
        if (stopped || !groups.names().contains(name)) return;
        SimulatedMember member = dice.pick(roster.members());
        groups.handle(member, name).ifPresent(group -> read(member, group));
    }

    private void read(SimulatedMember member, Group group) {
        long completed = checked.history(group.name()).completedPosition();
        switch (dice.between(0, 11)) {
            case 0 -> checked.query(member, group, Consistency.STALE);
            case 1 -> checked.query(member, group, Consistency.atLeast(completed));
            case 2 -> checked.readLog(member, group, Math.max(1, completed - dice.scale(1, 200)), 20);
            default -> {
                boolean leased = groups.options(group.name()).leaseReads() && dice.percent(70);
                checked.query(member, group, leased ? Consistency.LEASE : Consistency.LINEARIZABLE);
            }
        }
    }
}
