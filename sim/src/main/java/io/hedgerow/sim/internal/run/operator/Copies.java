package io.hedgerow.sim.internal.run.operator;

import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Directories that are copied, and then put back, started beside their original, or used in its place. */
final class Copies {
    private static final String FELL_BEHIND = "repair.behind";
    private static final Duration UNTIL_PEERS_HAVE_SEEN = Duration.ofMillis(500);

    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Groups groups;
    private final Worklist work;
    private final Amnesia amnesia;
    private final Dice dice;
    private Disk.@Nullable Copy copy;

    Copies(CheckedCluster checked, Roster roster, Groups groups, Worklist work, Amnesia amnesia, Dice dice) {
        this.checked = checked;
        this.cluster = checked.cluster();
        this.roster = roster;
        this.groups = groups;
        this.work = work;
        this.amnesia = amnesia;
        this.dice = dice;
    }

    List<Job> jobs() {
        return List.of(
                new Job("fault.put_back", anyone -> canNotice(), this::putBack),
                new Job("fault.roll_back", anyone -> canNotice(), this::rollBack),
                new Job("fault.clone", anyone -> canNotice(), anyone -> startClone(masterOr(anyone))),
                new Job("admin.move_disks", anyone -> true, anyone -> moveDisks()));
    }

    /** An older release neither notices a copy nor remembers its peers. */
    private boolean canNotice() {
        return roster.canSpareOne() && roster.runsNewestRelease();
    }

    private void putBack(SimulatedMember member) {
        takeCopy(member);
        if (dice.percent(25)) {
            work.pause(dice.millis(1, 300));
            work.then(() -> copy = copy().finishedBy(member.disk().copy(), dice.pick(List.of("log-", "snapshot-"))));
        }
        amnesia.strike(member, () -> member.disk().putBack(copy()));
    }

    /** Only a peer that saw the member further on can tell, so this waits until no fault can keep them apart. */
    private void rollBack(SimulatedMember member) {
        work.awaitCalm();
        takeCopy(member);
        work.awaitWrites(member + " has been copied");
        // It may hold none of those groups, but every member logs what the directory does.
        if (roster.layout().hosts() > 0)
            work.change(
                    "restate an address", all -> false, admin -> admin.updateAddress(member.name(), member.address()));
        work.awaitSettled();
        work.pause(UNTIL_PEERS_HAVE_SEEN);
        long[] before = new long[1];
        work.then(() -> {
            before[0] = member.meters().count(FELL_BEHIND);
            member.crash().disk().rollBack(copy());
            roster.revive(member);
        });
        work.until(member + " to notice its rollback", () -> member.meters().count(FELL_BEHIND) > before[0]);
    }

    /** A master has most to lose to a clone, which finds the lease in its own name. */
    private SimulatedMember masterOr(SimulatedMember other) {
        return roster.staying().stream().filter(groups::isMaster).findFirst().orElse(other);
    }

    /** If the original is out of touch for long enough, the clone takes its place. In the end the clone goes. */
    private void startClone(SimulatedMember original) {
        boolean calm = dice.percent(25);
        if (calm) work.awaitCalm();
        work.then(() -> copy = original.disk().copy());
        work.pause(dice.millis(1, 1_000));
        SimulatedMember clone = cluster.cloneOf(original, original.disk().copy(), roster.nextName());
        if (roster.isHost(original)) checked.expectHost(clone);
        if (!calm) roster.excuse((member, cause) -> member == original && isDismissalFor(clone, cause));
        work.then(() -> {
            clone.disk().putBack(copy());
            clone.join(roster.staying()).start();
            if (!calm && dice.percent(70)) cutOff(original, clone);
        });
        work.useFor(dice.millis(1_000, 5_000), List.of(original, clone, dice.pick(roster.staying())));
        if (calm) work.until("the clone " + clone + " to stop", () -> !clone.isRunning());
        work.then(clone::crash);
        if (calm) return;
        // The clone may have given the cluster its own address.
        work.pause(dice.millis(100, 1_000));
        work.then(() -> roster.reviveAfter(Duration.ZERO, original.kill()));
        // What the clone proposed may be decided late, and the original abstains only when it learns of that.
        work.awaitCalm();
        work.pause(UNTIL_PEERS_HAVE_SEEN);
    }

    private static boolean isDismissalFor(SimulatedMember clone, Throwable cause) {
        return String.valueOf(cause.getMessage()).contains("at " + clone.address() + ", and one of the two");
    }

    /** Leaves the original in touch with some of the others, or none, so that they disagree about who it is. */
    private void cutOff(SimulatedMember original, SimulatedMember clone) {
        List<SimulatedMember> others = roster.othersThan(original);
        boolean reset = dice.percent(50);
        Duration spell = dice.millis(1_500, 4_000);
        List<SimulatedMember> lost = dice.some(dice.between(others.size() / 2, others.size()), others);
        for (SimulatedMember other : others) {
            String one = (lost.contains(other) ? original : clone).name();
            if (reset) cluster.link(one, other.name()).resetConnections();
            cluster.cut(one, other.name()).schedule(spell, () -> {
                cluster.link(one, other.name()).unblock();
                cluster.link(other.name(), one).unblock();
            });
        }
    }

    /** One member, a majority or all of them go to new disks, each with all that it had. */
    private void moveDisks() {
        List<SimulatedMember> members = roster.staying();
        int count = dice.pick(List.of(1, members.size() / 2 + 1, members.size()));
        for (SimulatedMember moved : dice.some(count, members)) {
            moved.kill().disk().moveToNewDisk();
            roster.reviveAfter(dice.millis(1, 1_500), moved);
        }
    }

    private void takeCopy(SimulatedMember member) {
        boolean stopped = dice.percent(50);
        work.then(() -> {
            if (stopped) roster.reviveAfter(dice.millis(1, 200), member.kill());
            copy = member.disk().copy();
        });
    }

    private Disk.Copy copy() {
        return Objects.requireNonNull(copy);
    }
}
