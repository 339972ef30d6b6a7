package io.hedgerow.sim.internal.run.operator;

import io.hedgerow.api.Member;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.util.List;

/** Empty nodes that bear a member's name, and whose flags would have them run in the wrong cluster. */
final class Strangers {
    private final CheckedCluster checked;
    private final Roster roster;
    private final Worklist work;
    private final MemberChanges changes;
    private final Dice dice;
    private final List<SimulatedMember> founders;

    Strangers(CheckedCluster checked, Roster roster, Worklist work, MemberChanges changes, Dice dice) {
        this.checked = checked;
        this.roster = roster;
        this.work = work;
        this.changes = changes;
        this.dice = dice;
        founders = roster.members();
    }

    /** An older release saved no token, so a cluster that it founded may have had any. */
    Job otherToken() {
        return new Job("fault.other_token", anyone -> roster.isFoundedAtNewestLevel(), this::startWithOtherToken);
    }

    /** For a run with one founder. */
    Job wipedSoleFounder() {
        return new Job(
                "fault.wipe_sole_founder",
                anyone -> roster.voters().contains(founders.get(0)) && roster.runsNewestRelease(),
                anyone -> wipeSoleFounder(founders.get(0)));
    }

    private void startWithOtherToken(SimulatedMember namesake) {
        SimulatedMember stranger = roster.newcomer().runAs(namesake.name()).clusterToken("another cluster's");
        List<SimulatedMember> itsFounders = roster.othersThan(namesake);
        itsFounders.add(stranger);
        if (itsFounders.size() > 1 && dice.percent(50)) stranger.founders(itsFounders);
        stranger.start();
        work.pause(dice.millis(500, 2_000));
        work.then(() -> {
            if (!stranger.isRunning() || stranger.node().cluster().id() != 0)
                broken(stranger + " enters with another token");
            stranger.kill();
        });
    }

    /** One that meets no peer cannot know better, so this waits until no fault can keep them apart. */
    private void wipeSoleFounder(SimulatedMember founder) {
        for (int voters = roster.voters().size(); voters < 3; voters++) changes.add(Member.Role.VOTER);
        work.awaitCalm();
        long[] id = new long[1];
        work.then(() -> {
            id[0] = founder.node().cluster().id();
            checked.wipe(founder);
            roster.revive(founder.founders(founders));
        });
        work.pause(dice.millis(1_500, 3_000));
        work.then(() -> {
            long now = founder.isRunning() ? founder.node().cluster().id() : -1;
            if (now != 0 && now != id[0]) broken(founder + " founds anew beside its cluster");
            roster.revive(founder.kill().join(roster.staying()));
        });
    }

    private void broken(String what) {
        checked.report(new Violation(Violation.Promise.TRUE_MEMBERS, what));
    }
}
