package io.hedgerow.sim.internal.run.operator;

import io.hedgerow.api.Member;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.util.List;

/** The changes of members, as the manual describes them. */
final class MemberChanges {
    private static final int MAX_MEMBERS = 7;

    private final Roster roster;
    private final Worklist work;
    private final Dice dice;

    MemberChanges(Roster roster, Worklist work, Dice dice) {
        this.roster = roster;
        this.work = work;
        this.dice = dice;
    }

    List<Job> jobs() {
        return List.of(
                new Job("admin.add_voter", anyone -> hasRoom(), anyone -> add(Member.Role.VOTER)),
                new Job("admin.add_learner", anyone -> hasRoom(), anyone -> add(Member.Role.LEARNER)),
                new Job(
                        "admin.promote",
                        anyone -> hasRoom() || !roster.learners().isEmpty(),
                        anyone -> promote()),
                new Job("admin.remove", roster::canDoWithout, this::remove),
                new Job("admin.replace", anyone -> hasRoom(), this::replace),
                new Job("admin.move", anyone -> true, this::move));
    }

    /** What moves the replicas of placed groups. */
    List<Job> placementJobs() {
        return List.of(
                new Job("admin.add_host", anyone -> hasRoom(), anyone -> add(Member.Role.HOST)),
                new Job("admin.drain", roster::canDoWithout, this::remove),
                new Job("fault.long_absence", roster::canSpare, this::stayAway));
    }

    /** Usually for long enough to be replaced, so that it comes back with replicas that have moved on. */
    private void stayAway(SimulatedMember absent) {
        roster.holdDown(dice.percent(50) ? absent.crash() : absent.kill());
        work.pause(dice.millis(1_000, 5_000));
        work.awaitWrites(absent + " is away");
        work.then(() -> roster.release(absent));
    }

    boolean hasRoom() {
        return roster.members().size() < MAX_MEMBERS;
    }

    SimulatedMember add(Member.Role role) {
        SimulatedMember added = roster.newcomer();
        work.change(
                "add " + added,
                all -> Roster.find(all, added).isPresent(),
                admin -> admin.add(added.name(), added.address(), role));
        work.then(() -> {
            roster.add(added, role);
            roster.revive(added);
        });
        return added;
    }

    private void promote() {
        SimulatedMember learner = roster.learners().isEmpty() ? add(Member.Role.LEARNER) : dice.pick(roster.learners());
        work.change(
                "promote " + learner,
                all -> Roster.find(all, learner)
                        .filter(found -> found.role() == Member.Role.VOTER)
                        .isPresent(),
                admin -> admin.promote(learner.name()));
        work.then(() -> roster.promote(learner));
    }

    void remove(SimulatedMember removed) {
        askToRemove(removed);
        retire(removed);
    }

    void askToRemove(SimulatedMember removed) {
        work.then(() -> roster.expectToLeave(removed));
        work.change(
                "remove " + removed, all -> Roster.find(all, removed).isEmpty(), admin -> admin.remove(removed.name()));
    }

    /** Keeps a member that is leaving alive until no group needs it. */
    void retire(SimulatedMember leaver) {
        work.awaitSettled();
        work.then(() -> roster.forget(leaver));
    }

    private void replace(SimulatedMember old) {
        beginToReplace(old);
        retire(old);
    }

    /** Ends as the newcomer starts, and returns it. */
    SimulatedMember beginToReplace(SimulatedMember old) {
        SimulatedMember added = roster.newcomer().zone(old.zone());
        Member.Role role = roster.roleOf(old);
        work.change(
                "replace " + old + " by " + added,
                all -> Roster.find(all, added).isPresent(),
                admin -> admin.replace(old.name(), added.name(), added.address()));
        work.then(() -> {
            roster.add(added, role);
            roster.expectToLeave(old);
            roster.revive(added);
        });
        return added;
    }

    void move(SimulatedMember moved) {
        String address = moved.name() + ":" + dice.between(7001, 60_000);
        if (dice.percent(40)) {
            work.change(
                    "announce " + address,
                    all -> Roster.find(all, moved)
                            .filter(found -> found.address().equals(address))
                            .isPresent(),
                    admin -> admin.updateAddress(moved.name(), address));
        }
        work.then(() -> roster.reviveAfter(
                dice.millis(1, 1_000), moved.kill().moveTo(address).join(roster.staying())));
    }
}
