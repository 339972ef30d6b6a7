package io.hedgerow.sim.internal.run.operator;

import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.util.List;

/** The ways in which one member's disk comes to lack what it had synced. */
final class LostData {
    private final CheckedCluster checked;
    private final Roster roster;
    private final Worklist work;
    private final Amnesia amnesia;
    private final Dice dice;
    private final List<SimulatedMember> founders;

    LostData(CheckedCluster checked, Roster roster, Worklist work, Amnesia amnesia, Dice dice) {
        this.amnesia = amnesia;
        this.checked = checked;
        this.roster = roster;
        this.work = work;
        this.dice = dice;
        founders = roster.members();
    }

    List<Job> jobs() {
        return List.of(
                new Job("fault.wipe", anyone -> roster.canSpareOne(), this::wipe),
                new Job("fault.damage", anyone -> roster.canSpareOne(), this::damage),
                new Job(
                        "fault.damage_last_commit",
                        roster::canSpare,
                        member -> amnesia.strike(member, member.disk()::damageLastCommit)));
    }

    private void wipe(SimulatedMember wiped) {
        // Its first flags do only while the founders are the members: they may name nobody who is left, or it alone.
        if (dice.percent(30) || !roster.members().equals(founders)) wiped.join(roster.staying());
        amnesia.strike(wiped, () -> checked.wipe(wiped));
    }

    /** The member may serve from its damaged disk for a while. Its next start then finds whatever damage is left. */
    private void damage(SimulatedMember damaged) {
        for (int flips = dice.between(1, 3); flips > 0; flips--) flipByte(damaged.disk());
        if (dice.percent(50)) work.pause(dice.millis(100, 1_000));
        work.then(() -> roster.reviveAfter(dice.millis(1, 500), damaged.crash()));
    }

    private void flipByte(Disk disk) {
        List<String> files =
                disk.files().stream().filter(file -> damageable(disk, file) > 0).toList();
        if (files.isEmpty()) return;
        String file = dice.pick(files);
        disk.flip(file, dice.between(0, damageable(disk, file) - 1));
    }

    /** The end of the log has a job of its own, and one copy of the identity must stay. */
    private static int damageable(Disk disk, String file) {
        if (file.startsWith("snapshot-") || file.equals("identity")) return disk.content(file).length;
        return file.startsWith("log-0") ? disk.settledSize(file) : 0;
    }
}
