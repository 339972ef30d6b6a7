package io.hedgerow.sim.internal.run;

import io.hedgerow.api.Consistency;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Takes backups from random members during the storm and after it, and in the end restores one of them. */
final class Backups implements Activity {
    private static final int TRIES_IN_CALM = 3;
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(1);

    /** A backup, and the position that it claims for each group. */
    record Taken(byte[] bytes, Map<String, Long> positions) {}

    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Groups groups;
    private final Consumer<String> count;
    private final Dice dice;
    private final List<Taken> taken = new ArrayList<>();
    private String lastFailure = "";
    private boolean stopped;

    Backups(CheckedCluster checked, Roster roster, Groups groups, Consumer<String> count) {
        this.checked = checked;
        this.roster = roster;
        this.groups = groups;
        this.count = count;
        cluster = checked.cluster();
        dice = new Dice(cluster.random("backups"));
    }

    @Override
    public void start() {
        cluster.schedule(dice.millis(100, 3_000), () -> {
            if (stopped) return;
            // One that is not settled may have little or nothing to save yet.
            List<SimulatedMember> unsettled =
                    roster.running().stream().filter(each -> !each.isSettled()).toList();
            SimulatedMember member = dice.pick(unsettled.isEmpty() ? roster.members() : unsettled);
            if (member.isRunning()) take(member, dice.percent(60) ? Consistency.LINEARIZABLE : Consistency.STALE);
            start();
        });
    }

    @Override
    public void stop() {
        stopped = true;
    }

    @Override
    public void conclude(Finale finale) {
        SimulatedMember member = dice.pick(roster.members());
        for (int tries = 1; !take(member, Consistency.LINEARIZABLE); tries++) {
            if (tries == TRIES_IN_CALM) {
                throw new Violation(Violation.Promise.PROGRESS, "in calm, no backup of " + member + ": " + lastFailure);
            }
            cluster.runFor(BETWEEN_TRIES);
        }
        if (restartMasters()) finale.demandProgress();
        new Restoration(checked, groups, dice).check(dice.pick(taken));
        count.accept("backup.restored");
    }

    /** Has the old cluster give out fencing tokens that no backup knows of. Returns whether there was a master. */
    private boolean restartMasters() {
        List<SimulatedMember> masters =
                roster.running().stream().filter(groups::isMaster).toList();
        masters.forEach(master -> roster.revive(master.kill()));
        return !masters.isEmpty();
    }

    /** The call blocks, so the rest of the run goes on inside it. Returns whether it succeeded. */
    private boolean take(SimulatedMember member, Consistency consistency) {
        Map<String, Long> floors = new LinkedHashMap<>();
        for (String group : groups.names()) floors.put(group, checked.mustSee(member, group, consistency));
        cluster.note(member.name(), consistency + " backup");
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Map<String, Long> positions;
        try {
            positions = member.node().backup(out, consistency);
        } catch (IOException failure) {
            lastFailure = String.valueOf(failure.getMessage());
            cluster.note(member.name(), "backup fails: " + lastFailure);
            count.accept("backup.failed");
            return false;
        }
        cluster.note(member.name(), "backup holds " + positions);
        count.accept("backup.taken");
        floors.keySet().retainAll(groups.names());
        floors.forEach((group, floor) -> {
            if (positions.getOrDefault(group, 0L) >= floor) return;
            String what = "%s's %s backup holds %s, but must reach %d in %s";
            throw new Violation(
                    Violation.Promise.WHOLE_BACKUPS, what.formatted(member, consistency, positions, floor, group));
        });
        taken.add(new Taken(out.toByteArray(), positions));
        return true;
    }
}
