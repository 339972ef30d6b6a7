package io.hedgerow.sim.internal.run.operator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Member;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Ledger;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The steps of the job in hand. Each is tried, through one member after another, until it succeeds. So a step that
 * waits for something also demands it: the run fails if the list is not empty soon after the faults have ended.
 */
final class Worklist {
    /** How long what was sent during the faults may still be under way. */
    private static final Duration STRAGGLERS = Duration.ofMillis(400);

    /** A try at something, made until it gives true. */
    private record Step(String what, Function<SimulatedMember, CompletableFuture<Boolean>> attempt) {}

    private final CheckedCluster checked;
    private final Roster roster;
    private final Groups groups;
    private final Dice dice;
    private final Deque<Step> steps = new ArrayDeque<>();
    private CompletableFuture<Boolean> attempt = completedFuture(false);
    private BooleanSupplier attemptDied = () -> false;
    private boolean calm;

    Worklist(CheckedCluster checked, Roster roster, Groups groups, Dice dice) {
        this.checked = checked;
        this.roster = roster;
        this.groups = groups;
        this.dice = dice;
    }

    /** What it is waiting for, if anything. */
    Optional<String> unfinished() {
        return Optional.ofNullable(steps.peek()).map(Step::what);
    }

    /** Goes on as far as it can at this instant. */
    void advance() {
        if (!attempt.isDone() && !attemptDied.getAsBoolean()) return;
        if (!hasSucceeded() && !steps.isEmpty()) tryFirst();
        while (hasSucceeded()) {
            steps.remove();
            attempt = completedFuture(false);
            if (!steps.isEmpty()) tryFirst();
        }
    }

    private boolean hasSucceeded() {
        return attempt.isDone() && !attempt.isCompletedExceptionally() && attempt.join();
    }

    private void tryFirst() {
        attempt = steps.element().attempt.apply(dice.pick(roster.staying()));
    }

    void then(Runnable action) {
        until("nothing", () -> {
            action.run();
            return true;
        });
    }

    void until(String what, BooleanSupplier condition) {
        steps.add(new Step(what, anyone -> completedFuture(condition.getAsBoolean())));
    }

    void pause(Duration time) {
        long[] end = new long[1];
        then(() -> end[0] = checked.cluster().nanoTime() + time.toNanos());
        until("a pause to end", () -> checked.cluster().nanoTime() >= end[0]);
    }

    /** Says that the faults are over. */
    void calm() {
        checked.cluster().schedule(STRAGGLERS, () -> calm = true);
    }

    boolean isCalm() {
        return calm;
    }

    /** Waits until the faults are over, and every member serves, is in touch and has caught up. */
    void awaitCalm() {
        until("calm", () -> calm);
        awaitSettled();
        until(
                "every member to reach the others and catch up",
                () -> roster.staying().stream().allMatch(this::isCurrent));
    }

    private boolean isCurrent(SimulatedMember member) {
        if (!member.isRunning()) return false;
        for (String name : groups.names()) {
            boolean mayLack = groups.isPlaced(name) || roster.isHost(member);
            if (mayLack && checked.heldLedger(member, name).isEmpty()) continue;
            long applied = checked.ledger(member, name).map(Ledger::position).orElse(0L);
            if (applied < checked.history(name).lastPosition()) return false;
        }
        // A host keeps standing links only to the voters.
        return member.node().cluster().members().stream()
                .filter(other -> !roster.isHost(member) || other.role() == Member.Role.VOTER)
                .filter(other -> other.role() != Member.Role.HOST || roster.roleOf(member) == Member.Role.VOTER)
                .allMatch(other -> other.reachable() || !other.started());
    }

    /** Reads and writes through these members for a while, whether or not the workload still runs. */
    void useFor(Duration time, List<SimulatedMember> members) {
        long[] end = new long[1];
        then(() -> end[0] = checked.cluster().nanoTime() + time.toNanos());
        until("a pause to end", () -> {
            String name = dice.pick(groups.names());
            SimulatedMember reader = dice.pick(members);
            groups.handle(reader, name).ifPresent(group -> checked.query(reader, group, groups.fresh(name)));
            SimulatedMember writer = dice.pick(members);
            if (dice.percent(50)) groups.handle(writer, name).ifPresent(group -> checked.submit(writer, group, 0));
            return checked.cluster().nanoTime() >= end[0];
        });
    }

    /** A step that needs a member which is ready. */
    void through(String what, Function<SimulatedMember, CompletableFuture<Boolean>> call) {
        steps.add(new Step(what, member -> {
            if (!member.isRunning() || !member.node().ready().isDone()) return completedFuture(false);
            dependsOn(member);
            return call.apply(member);
        }));
    }

    /** Says whose death leaves the present try without an end. */
    void dependsOn(SimulatedMember member) {
        attemptDied = member.deathWatch();
    }

    /** Makes a call, and goes on without waiting for it. */
    void once(String what, Consumer<SimulatedMember> call) {
        through("a member to " + what, member -> {
            call.accept(member);
            return completedFuture(true);
        });
    }

    /** Looks whether the members are as wanted, and if not asks for the change. */
    void change(String what, Predicate<List<Member>> done, Function<Cluster, CompletableFuture<?>> request) {
        through(what, member -> {
            Cluster admin = member.node().cluster();
            return checked.watch(member, "list of members", admin.freshMembers())
                    .thenCompose(members -> done.test(members)
                            ? completedFuture(true)
                            : checked.watch(member, what, request.apply(admin)).thenApply(result -> true));
        });
    }

    /** Waits until each group has acknowledged a command that was submitted from now on. */
    void awaitWrites(String though) {
        List<String> written = new ArrayList<>();
        through("writes to go on though " + though, member -> {
            List<CompletableFuture<?>> writes = new ArrayList<>();
            for (String name : groups.names()) {
                if (written.contains(name)) continue;
                groups.handle(member, name)
                        .ifPresent(group ->
                                writes.add(checked.submit(member, group, 0).thenRun(() -> written.add(name))));
            }
            return CompletableFuture.allOf(writes.toArray(CompletableFuture<?>[]::new))
                    .thenApply(nothing -> written.containsAll(groups.names()));
        });
    }

    void awaitSettled() {
        List<SimulatedMember> confirmed = new ArrayList<>();
        until("every member to serve with the intended voters and learners", () -> {
            for (SimulatedMember member : roster.staying()) {
                if (confirmed.contains(member)) continue;
                if (roster.isSettled(member)) confirmed.add(member);
                else groups.names().forEach(name -> groups.handle(member, name)); // to be read as soon as it opens
            }
            return confirmed.containsAll(roster.staying());
        });
    }
}
