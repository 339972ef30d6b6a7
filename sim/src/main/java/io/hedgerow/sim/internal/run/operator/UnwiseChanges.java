package io.hedgerow.sim.internal.run.operator;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.RejectedException;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Changes of members that are mistaken or badly timed. Each must be refused, or do no harm. */
final class UnwiseChanges {
    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Worklist work;
    private final MemberChanges changes;
    private final Settings settings;
    private final Dice dice;
    private @Nullable SimulatedMember doomedNewcomer;
    private int absentees;

    UnwiseChanges(
            CheckedCluster checked, Roster roster, Worklist work, MemberChanges changes, Settings settings, Dice dice) {
        this.checked = checked;
        this.cluster = checked.cluster();
        this.roster = roster;
        this.work = work;
        this.changes = changes;
        this.settings = settings;
        this.dice = dice;
        cluster.onEvent((member, event) -> {
            if (event.equals("member.seating")) loseNewcomer();
        });
    }

    List<Job> jobs() {
        return List.of(
                new Job("unwise.remove_beside_dead", this::isDispensable, this::removeBesideDead),
                new Job("unwise.remove_beside_frozen", this::isDispensable, this::removeBesideFrozen),
                new Job("unwise.remove_dead", this::isDispensable, this::removeDead),
                new Job(
                        "unwise.replace_by_unreachable",
                        old -> changes.hasRoom() && isDispensable(old),
                        this::replaceByUnreachable),
                new Job("unwise.never_started", anyone -> true, this::addAbsentee),
                new Job("unwise.nonsense", anyone -> true, this::askNonsense));
    }

    private boolean isDispensable(SimulatedMember member) {
        return roster.canSpare(member) && roster.canDoWithout(member);
    }

    /** After a power cut the others go on trusting the dead one for a while, as they do one that has just frozen. */
    private void removeBesideDead(SimulatedMember removed) {
        SimulatedMember dead = anotherVoter(removed);
        roster.holdDown(dice.percent(70) ? dead.crash() : dead.kill());
        if (dice.percent(40)) work.pause(dice.millis(100, 2_000));
        work.then(() -> roster.expectToLeave(removed));
        work.once(
                "remove " + removed,
                member -> checked.watch(
                        member, "remove " + removed, member.node().cluster().remove(removed.name())));
        work.pause(dice.millis(300, 2_500));
        work.awaitWrites(dead + " died just before the removal of " + removed);
        work.then(() -> roster.release(dead));
        changes.remove(removed);
    }

    private void removeBesideFrozen(SimulatedMember removed) {
        cluster.schedule(dice.millis(200, 3_000), anotherVoter(removed).freeze()::thaw);
        changes.remove(removed);
    }

    /** This one is wise, and must not be refused along with the others. */
    private void removeDead(SimulatedMember dead) {
        roster.holdDown(dead.crash());
        changes.remove(dead);
    }

    private void replaceByUnreachable(SimulatedMember old) {
        SimulatedMember added = changes.beginToReplace(old);
        doomedNewcomer = added;
        work.until(added + " to be given a seat", () -> roster.isHeldDown(added));
        work.pause(dice.millis(1_000, 4_000));
        work.awaitWrites(added + ", which replaces " + old + ", is lost");
        if (dice.percent(60)) {
            work.then(() -> roster.release(added));
        } else {
            changes.askToRemove(added);
            changes.askToRemove(old);
            work.then(() -> roster.forget(added));
        }
        changes.retire(old);
    }

    private void loseNewcomer() {
        SimulatedMember newcomer = doomedNewcomer;
        if (newcomer == null) return;
        doomedNewcomer = null;
        cluster.schedule(
                dice.micros(10, 1_000 + 20 * settings.latency().toNanos() / 1000),
                () -> roster.holdDown(dice.percent(50) ? newcomer.crash() : newcomer.kill()));
    }

    /** A member is added, perhaps without a name or in another's place, and is taken back before it has ever run. */
    private void addAbsentee(SimulatedMember other) {
        String host = Roster.ABSENT_HOST + ++absentees;
        String name = dice.percent(50) ? host : "";
        String[] key = {name};
        boolean replacing = dice.percent(30);
        Member.Role role = dice.pick(List.of(Member.Role.VOTER, Member.Role.LEARNER));
        work.through("the listing of " + host, member -> {
            Cluster admin = member.node().cluster();
            return checked.watch(member, "list of members", admin.freshMembers())
                    .thenCompose(all -> {
                        Member listed = at(host, all);
                        if (listed != null && name.isEmpty()) key[0] = Long.toHexString(listed.id());
                        if (listed != null) return CompletableFuture.completedFuture(true);
                        CompletableFuture<Member> call = replacing
                                ? admin.replace(other.name(), name, host + ":1")
                                : admin.add(name, host + ":1", role);
                        return checked.watch(member, "add " + host, call).thenApply(added -> false);
                    });
        });
        work.awaitWrites(host + " has never started");
        work.change(
                "move " + host, all -> at(host + ":2", all) != null, admin -> admin.updateAddress(key[0], host + ":2"));
        if (!replacing && role == Member.Role.LEARNER)
            refused("promote " + host, node -> node.cluster().promote(key[0]));
        work.change("remove " + host, all -> at(host + ":2", all) == null, admin -> admin.remove(key[0]));
    }

    private static @Nullable Member at(String address, List<Member> members) {
        return members.stream()
                .filter(member -> member.address().startsWith(address))
                .findFirst()
                .orElse(null);
    }

    /** None of these could succeed later either, should it be held up on its way. */
    private void askNonsense(SimulatedMember subject) {
        refused("remove a stranger", node -> node.cluster().remove("nobody"));
        refused("promote a stranger", node -> node.cluster().promote("nobody"));
        refused("move a stranger", node -> node.cluster().updateAddress("nobody", "nowhere:1"));
        refused("replace a stranger", node -> node.cluster().replace("nobody", "somebody", "nowhere:1"));
        refused("skip a command that did not fail", node -> node.skipCommand("g1", 1));
        awaitRefusal("add " + subject + " again", admin -> admin.add(subject.name(), "nowhere:1", Member.Role.VOTER));
        if (roster.voters().equals(List.of(subject))) {
            awaitRefusal("remove the last voter", admin -> admin.remove(subject.name()));
        }
    }

    private void refused(String what, Function<Node, CompletableFuture<?>> call) {
        work.once(what, member -> mustFail(member, what, call.apply(member.node())));
    }

    private void awaitRefusal(String what, Function<Cluster, CompletableFuture<?>> call) {
        work.through(
                "a refusal to " + what,
                member -> mustFail(member, what, call.apply(member.node().cluster()))
                        .handle((result, failure) -> failure instanceof RejectedException));
    }

    private CompletableFuture<?> mustFail(SimulatedMember member, String what, CompletableFuture<?> call) {
        checked.watch(member, what, call)
                .thenRun(() ->
                        checked.report(new Violation(Violation.Promise.TRUE_MEMBERS, member + " agrees to " + what)));
        return call;
    }

    private SimulatedMember anotherVoter(SimulatedMember than) {
        List<SimulatedMember> others = new ArrayList<>(roster.holders());
        others.remove(than);
        return dice.pick(others);
    }
}
