package io.hedgerow.sim.internal.run;

import static java.time.Duration.ofMillis;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Member;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.internal.check.CheckedCluster;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Changes the members, and loses or damages their disks. It does one thing at a time and waits until every member shows
 * the result, so a majority always has its data, whatever passing faults strike meanwhile.
 */
final class Operator {
    /** Out of step with the nodes' timers, or every look could fall just before the same periodic sync. */
    private static final Duration POLL = ofMillis(97);

    private static final int MAX_MEMBERS = 7;
    private static final int MIN_VOTERS_TO_LOSE_DATA = 3;

    private enum Job {
        ADD_VOTER,
        ADD_LEARNER,
        PROMOTE,
        REMOVE,
        REPLACE,
        MOVE,
        WIPE,
        DAMAGE
    }

    /** A try at something, made until it gives true. */
    private record Step(String what, Function<SimulatedMember, CompletableFuture<Boolean>> attempt) {}

    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final Roster roster;

    private final Consumer<String> count;
    private final Dice dice;
    private final List<Job> jobs;
    private final List<SimulatedMember> founders;
    private final Deque<Step> steps = new ArrayDeque<>();
    private CompletableFuture<Boolean> attempt = CompletableFuture.completedFuture(false);
    private BooleanSupplier attemptDied = () -> false;
    private boolean stopped;

    Operator(CheckedCluster checked, Roster roster, Consumer<String> count) {
        this.checked = checked;
        this.cluster = checked.cluster();
        this.roster = roster;

        this.count = count;
        founders = roster.members();
        dice = new Dice(cluster.random("operator"));
        jobs = dice.some(dice.percent(40) ? 0 : dice.between(1, Job.values().length), List.of(Job.values()));
    }

    void start() {
        if (jobs.isEmpty()) return;
        awaitSettled();
        poll();
    }

    /** Begins nothing more, but finishes what it has begun. */
    void stop() {
        stopped = true;
    }

    /** What it is waiting for, if anything. */
    Optional<String> unfinished() {
        return Optional.ofNullable(steps.peek()).map(Step::what);
    }

    private void poll() {
        if (attempt.isDone() || attemptDied.getAsBoolean()) {
            boolean succeeded = attempt.exceptionally(failure -> false).getNow(false);
            attempt = CompletableFuture.completedFuture(false);
            if (succeeded) steps.remove();
            if (steps.isEmpty() && !stopped && dice.percent(25)) begin(dice.pick(jobs));
            if (!steps.isEmpty()) tryStep(steps.element());
        }
        if (!stopped || !steps.isEmpty()) cluster.schedule(POLL, this::poll);
    }

    private void tryStep(Step step) {
        SimulatedMember through = dice.pick(roster.staying());
        if (!through.isRunning() || !through.node().ready().isDone()) return;
        attemptDied = through.deathWatch();
        attempt = step.attempt.apply(through);
    }

    private void begin(Job job) {
        List<SimulatedMember> voters = roster.voters();
        SimulatedMember subject = dice.pick(roster.staying());
        boolean hasRoom = roster.members().size() < MAX_MEMBERS;
        boolean possible = switch (job) {
            case ADD_VOTER, ADD_LEARNER, REPLACE -> hasRoom;
            case PROMOTE -> !roster.learners().isEmpty();
            case REMOVE -> !voters.equals(List.of(subject));
            case MOVE -> true;
            case WIPE, DAMAGE -> voters.size() >= MIN_VOTERS_TO_LOSE_DATA;
        };
        if (!possible) return;
        String name = job.name().toLowerCase(Locale.ROOT);
        cluster.note("ops", "begins to " + name + ", with " + subject);
        count.accept((job == Job.WIPE || job == Job.DAMAGE ? "fault." : "admin.") + name);
        switch (job) {
            case ADD_VOTER -> add(Member.Role.VOTER);
            case ADD_LEARNER -> add(Member.Role.LEARNER);
            case PROMOTE -> promote(dice.pick(roster.learners()));
            case REMOVE -> remove(subject);
            case REPLACE -> replace(subject);
            case MOVE -> move(subject);
            case WIPE -> wipe(subject);
            case DAMAGE -> damage(subject);
        }
    }

    private SimulatedMember newcomer() {
        return cluster.newMember(Character.toString('a' + cluster.members().size()))
                .join(roster.staying());
    }

    private void add(Member.Role role) {
        SimulatedMember added = newcomer();
        change(
                "add " + added,
                all -> find(all, added).isPresent(),
                admin -> admin.add(added.name(), added.address(), role));
        then(() -> {
            roster.add(added, role);
            roster.revive(added);
        });
        awaitSettled();
    }

    private void promote(SimulatedMember learner) {
        change(
                "promote " + learner,
                all -> find(all, learner)
                        .filter(found -> found.role() == Member.Role.VOTER)
                        .isPresent(),
                admin -> admin.promote(learner.name()));
        then(() -> roster.promote(learner));
        awaitSettled();
    }

    private void remove(SimulatedMember removed) {
        roster.expectToLeave(removed);
        change("remove " + removed, all -> find(all, removed).isEmpty(), admin -> admin.remove(removed.name()));
        awaitSettled();
        then(() -> roster.forget(removed));
    }

    private void replace(SimulatedMember old) {
        SimulatedMember added = newcomer();
        Member.Role role = roster.learners().contains(old) ? Member.Role.LEARNER : Member.Role.VOTER;
        change(
                "replace " + old + " by " + added,
                all -> find(all, added).isPresent(),
                admin -> admin.replace(old.name(), added.name(), added.address()));
        then(() -> {
            roster.add(added, role);
            roster.expectToLeave(old);
            roster.revive(added);
        });
        awaitSettled();
        then(() -> roster.forget(old));
    }

    private void move(SimulatedMember moved) {
        String address = moved.name() + ":" + dice.between(7001, 60_000);
        roster.reviveAfter(dice.millis(1, 1_000), moved.kill().moveTo(address).join(roster.staying()));
        awaitSettled();
    }

    private void wipe(SimulatedMember wiped) {
        checked.wipe(wiped);
        // Its first flags do only while the founders are the members: they may name nobody who is left, or it alone.
        if (dice.percent(30) || !roster.members().equals(founders)) wiped.join(roster.staying());
        roster.reviveAfter(dice.millis(1, 1_000), wiped);
        awaitSettled();
    }

    /** The member may serve from its damaged disk for a while. Its next start then finds whatever damage is left. */
    private void damage(SimulatedMember damaged) {
        for (int flips = dice.between(1, 3); flips > 0; flips--) flipByte(damaged.disk());
        for (int polls = dice.percent(50) ? 0 : dice.between(1, 10); polls > 0; polls--) then(() -> {});
        then(() -> roster.reviveAfter(dice.millis(1, 500), damaged.crash()));
        awaitSettled();
    }

    private void flipByte(Disk disk) {
        List<String> files =
                disk.files().stream().filter(file -> damageable(disk, file) > 0).toList();
        if (files.isEmpty()) return;
        String file = dice.pick(files);
        disk.flip(file, dice.between(0, damageable(disk, file) - 1));
    }

    /** Damage to the very end of the log cannot be told from a torn write, and one copy of the identity must stay. */
    private static int damageable(Disk disk, String file) {
        if (file.startsWith("snapshot-") || file.equals("identity")) return disk.content(file).length;
        return file.startsWith("log-0") ? disk.settledSize(file) : 0;
    }

    private void then(Runnable action) {
        steps.add(new Step("a running member", through -> {
            action.run();
            return CompletableFuture.completedFuture(true);
        }));
    }

    /** Looks whether the members are as wanted, and if not asks for the change. */
    private void change(String what, Predicate<List<Member>> done, Function<Cluster, CompletableFuture<?>> request) {
        steps.add(new Step(what, through -> {
            Cluster admin = through.node().cluster();
            return checked.watch(through, "list of members", admin.freshMembers())
                    .thenCompose(members -> done.test(members)
                            ? CompletableFuture.completedFuture(true)
                            : checked.watch(through, what, request.apply(admin)).thenApply(result -> true));
        }));
    }

    private static Optional<Member> find(List<Member> members, SimulatedMember wanted) {
        return members.stream()
                .filter(member -> member.name().equals(wanted.name()))
                .findAny();
    }

    private void awaitSettled() {
        List<SimulatedMember> confirmed = new ArrayList<>();
        steps.add(new Step("every member to serve with the intended voters and learners", through -> {
            for (SimulatedMember member : roster.staying()) {
                if (!confirmed.contains(member) && isSettled(member)) confirmed.add(member);
            }
            return CompletableFuture.completedFuture(confirmed.containsAll(roster.staying()));
        }));
    }

    private boolean isSettled(SimulatedMember member) {
        if (!member.isRunning() || !member.isSettled()) return false;
        List<Member> known = member.node().cluster().members();
        return known.size() == roster.staying().size()
                && roster.staying().stream()
                        .allMatch(expected -> find(known, expected)
                                .filter(found ->
                                        found.started() && found.address().equals(expected.address()))
                                .filter(found -> (found.role() == Member.Role.VOTER)
                                        == roster.voters().contains(expected))
                                .isPresent());
    }
}
