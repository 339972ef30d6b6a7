package io.hedgerow.sim.internal.run.operator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.RejectedException;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Ledger;
import io.hedgerow.sim.internal.check.Quirks;
import io.hedgerow.sim.internal.check.Quirks.Effect;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** State machines with bugs, and what an operator does about them. */
final class FaultyMachines {
    private final CheckedCluster checked;
    private final Roster roster;
    private final Groups groups;
    private final Worklist work;
    private final Dice dice;

    /** Those that must not be suspended now: they are healthy, and no fault hides the majority that bears them out. */
    private List<SimulatedMember> aboveSuspicion = List.of();

    FaultyMachines(CheckedCluster checked, Roster roster, Groups groups, Worklist work, Dice dice) {
        this.checked = checked;
        this.roster = roster;
        this.groups = groups;
        this.work = work;
        this.dice = dice;
        checked.cluster().onEvent((member, event) -> {
            if (event.equals("state.suspended") && aboveSuspicion.contains(member)) {
                broken(member + " is suspended, though it is healthy");
            }
        });
    }

    List<Job> jobs() {
        return List.of(
                new Job("fault.astray", member -> canFail(member) && roster.runsNewestRelease(), this::goAstray),
                new Job("unwise.skip", this::canFail, this::failAlone),
                new Job("admin.skip", anyone -> roster.runsNewestRelease(), anyone -> failEverywhere()));
    }

    /** A bug is aimed at one replica, which must stay where it is meanwhile. */
    private boolean canFail(SimulatedMember member) {
        return roster.canSpareOne() && !roster.isHost(member) && !unplaced().isEmpty();
    }

    private List<String> unplaced() {
        return groups.names().stream().filter(name -> !groups.isPlaced(name)).toList();
    }

    private void goAstray(SimulatedMember astray) {
        String name = dice.pick(unplaced());
        boolean silently = checked.quirks().offersDigests() && dice.percent(50);
        Effect effect = silently ? Effect.STAINS_SILENTLY : Effect.STAINS_REPLIES;
        if (dice.percent(40)) {
            work.awaitCalm();
            work.then(() -> aboveSuspicion = roster.othersThan(astray));
        }
        provoke(astray.name(), name, effect);
        // A restart may rid it of the stain, and only new replies may show one that came back from a snapshot.
        inGroup(astray + ", which has gone astray in " + name + ", to stop serving", name, anyone -> {
            write(name);
            return hasStopped(astray, name);
        });
        inGroup("a healthy state of " + name + " to be adopted", name, member -> adopt(member, name));
        work.then(() -> aboveSuspicion = List.of());
    }

    private CompletableFuture<Boolean> hasStopped(SimulatedMember astray, String name) {
        if (!isStained(astray, name)) return completedFuture(true);
        Group group = groups.handle(astray, name).orElse(null);
        if (group == null) return completedFuture(false);
        work.dependsOn(astray);
        return checked.query(astray, group, Consistency.STALE)
                .handle((served, failure) -> failure instanceof RejectedException)
                .thenCombine(
                        group.status(), (refused, status) -> refused && status.state() == GroupStatus.State.HALTED);
    }

    private CompletableFuture<Boolean> adopt(SimulatedMember member, String name) {
        List<SimulatedMember> running = roster.running();
        if (running.stream().noneMatch(each -> isStained(each, name))) {
            return completedFuture(work.isCalm() && running.stream().allMatch(roster::isSettled));
        }
        write(name);
        if (isStained(member, name)) return completedFuture(false);
        return groups.handle(member, name)
                .map(group -> checked.watch(member, "adoption of its state", group.adoptStateOf(member.name())))
                .map(call -> call.thenApply(adopted -> false))
                .orElse(completedFuture(false));
    }

    /** The others have applied the command, or will, so skipping it would undo what was acknowledged. */
    private void failAlone(SimulatedMember failing) {
        String name = dice.pick(unplaced());
        Quirks.Bug[] bug = provoke(failing.name(), name, Effect.THROWS);
        for (int tries = dice.between(1, 3); tries > 0; tries--) {
            work.then(() -> {
                if (!failing.isRunning()) return;
                checked.watch(failing, "skip", failing.node().skipCommand(name, bug[0].position()))
                        .thenRun(() -> broken(failing + " skips a command of " + name + " on which it alone failed"));
            });
            work.pause(dice.millis(50, 1_000));
        }
        work.awaitWrites(name + " has halted on " + failing);
        work.then(() -> {
            bug[0].mend();
            roster.revive(failing.kill());
        });
    }

    /** After crashes nobody may be sure any more that it was never applied. Mending the bug is then the way on. */
    private void failEverywhere() {
        String name = dice.pick(groups.names());
        boolean calm = dice.percent(50);
        if (calm) {
            work.awaitCalm();
            // A command from before a member's last start may have been applied there, and is rightly never skipped.
            work.awaitWrites("the storm may have left commands undecided");
        }
        Quirks.Bug[] bug = provoke(Quirks.EVERYWHERE, name, Effect.THROWS);
        inGroup("the skip of a command of " + name, name, member -> {
            long position = bug[0].position();
            if (checked.history(name).lastPosition() > position) return completedFuture(true);
            write(name);
            boolean mayGiveUp = !calm && work.isCalm();
            return checked.watch(member, "skip", member.node().skipCommand(name, position))
                    .handle((done, failure) -> failure == null || (mayGiveUp && mendIfTold(bug[0], failure)));
        });
    }

    private boolean mendIfTold(Quirks.Bug bug, Throwable refusal) {
        if (!String.valueOf(refusal.getMessage()).contains("change the state machine")) return false;
        checked.cluster().schedule(Duration.ZERO, () -> {
            bug.mend();
            roster.members().forEach(member -> roster.revive(member.kill()));
        });
        return true;
    }

    /** Plants a bug, and writes until it has struck. The array holds it from then on. */
    private Quirks.Bug[] provoke(String member, String name, Effect effect) {
        Quirks.Bug[] bug = new Quirks.Bug[1];
        work.then(() -> bug[0] = checked.quirks().plant(member, name, effect));
        work.until("a command to reach " + name, () -> {
            write(name);
            return isOver(name) || bug[0].position() != 0;
        });
        return bug;
    }

    private void inGroup(String what, String name, Function<SimulatedMember, CompletableFuture<Boolean>> attempt) {
        work.through(what, member -> isOver(name) ? completedFuture(true) : attempt.apply(member));
    }

    private void write(String name) {
        if (isOver(name)) return;
        SimulatedMember member = dice.pick(roster.staying());
        groups.handle(member, name).ifPresent(group -> checked.submit(member, group, 0));
    }

    private boolean isOver(String name) {
        return !groups.names().contains(name);
    }

    private boolean isStained(SimulatedMember member, String name) {
        return checked.ledger(member, name).filter(Ledger::isStained).isPresent();
    }

    private void broken(String what) {
        checked.report(new Violation(Violation.Promise.ASTRAY_STOPS, what));
    }
}
