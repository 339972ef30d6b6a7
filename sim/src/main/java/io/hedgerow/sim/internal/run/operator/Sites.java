package io.hedgerow.sim.internal.run.operator;

import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.util.List;

/**
 * What befalls two sites and their witness. A group that runs on one site promises nothing if that site is lost too, so
 * each blow that would last waits for an instant at which no group is degraded.
 */
final class Sites {
    private final CheckedCluster checked;
    private final Roster roster;
    private final Worklist work;
    private final MemberChanges changes;
    private final Dice dice;

    Sites(CheckedCluster checked, Roster roster, Worklist work, MemberChanges changes, Dice dice) {
        this.checked = checked;
        this.roster = roster;
        this.work = work;
        this.changes = changes;
        this.dice = dice;
    }

    List<Job> jobs() {
        return List.of(
                new Job("fault.lose_site", anyone -> hasTwoSites(), anyone -> loseSite()),
                new Job(
                        "fault.wipe_beside_witness",
                        voter -> hasTwoSites() && roster.voters().contains(voter),
                        this::wipe),
                new Job("fault.wipe_witness", anyone -> hasTwoSites(), anyone -> wipe(witness())),
                new Job("admin.move_witness", anyone -> true, anyone -> changes.move(witness())));
    }

    private boolean hasTwoSites() {
        return roster.voters().size() % 2 == 0;
    }

    private SimulatedMember witness() {
        return roster.witness().orElseThrow();
    }

    private void loseSite() {
        List<SimulatedMember> site = dice.some(roster.voters().size() / 2, roster.voters());
        whenWhole(() -> site.forEach(voter -> roster.holdDown(dice.percent(50) ? voter.crash() : voter.kill())));
        work.awaitWrites("the site " + site + " is lost");
        work.then(() -> site.forEach(roster::release));
    }

    private void wipe(SimulatedMember wiped) {
        whenWhole(() -> {
            checked.wipe(wiped.join(roster.staying()));
            roster.holdDown(wiped);
        });
        if (dice.percent(50)) work.awaitWrites(wiped + " has lost its disk");
        work.then(() -> roster.release(wiped));
        // The others seem settled until they have met the empty node.
        work.until(
                wiped + " to be seated again",
                () -> wiped.isRunning() && wiped.node().ready().isDone());
        work.awaitWrites(wiped + " is new");
    }

    private void whenWhole(Runnable blow) {
        work.until("the cluster to be whole", () -> {
            boolean whole = roster.unsettled().isEmpty();
            if (whole) blow.run();
            return whole;
        });
    }
}
