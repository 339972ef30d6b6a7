package io.hedgerow.sim.internal.run.setup;

import static java.time.Duration.ofMillis;

import io.hedgerow.api.Member;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.world.FailedSyncException;
import io.hedgerow.spi.DiskFullException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Who belongs to the cluster as far as its operator knows, and the supervisor that restarts their processes. */
public final class Roster {
    /** How the addresses of members that never start begin. */
    public static final String ABSENT_HOST = "absent";

    private static final int MIN_VOTERS_TO_SPARE_ONE = 3;
    private static final Duration SUPERVISE_EVERY = ofMillis(200);

    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final List<SimulatedMember> members;
    private final Layout layout;
    private final Map<SimulatedMember, Member.Role> roles = new HashMap<>();
    private final List<SimulatedMember> leaving = new ArrayList<>();
    private final List<Runnable> onDeparture = new ArrayList<>();
    private final List<SimulatedMember> heldDown = new ArrayList<>();
    private BiPredicate<SimulatedMember, Throwable> excuses = (member, cause) -> cause instanceof FailedSyncException;
    private @Nullable Consumer<SimulatedMember> chooseRelease;
    private boolean foundedAtNewestLevel = true;

    public Roster(CheckedCluster checked, Layout layout) {
        this.layout = layout;
        this.checked = checked;
        cluster = checked.cluster();
        members = new ArrayList<>(cluster.members());
        for (SimulatedMember founder : members)
            roles.put(founder, founder.isWitness() ? Member.Role.WITNESS : Member.Role.VOTER);
        supervise();
    }

    public Layout layout() {
        return layout;
    }

    /** Those that should be running and take calls, learners and leavers included. */
    public List<SimulatedMember> members() {
        List<SimulatedMember> serving = new ArrayList<>(members);
        serving.removeIf(SimulatedMember::isWitness);
        return serving;
    }

    /** The same with the witness: all that a fault can strike. */
    public List<SimulatedMember> processes() {
        return List.copyOf(members);
    }

    public Optional<SimulatedMember> witness() {
        return members.stream()
                .filter(member -> member.isWitness() && !leaving.contains(member))
                .findAny();
    }

    public Member.Role roleOf(SimulatedMember member) {
        return roles.getOrDefault(member, Member.Role.VOTER);
    }

    public boolean isHost(SimulatedMember member) {
        return roleOf(member) == Member.Role.HOST;
    }

    public List<SimulatedMember> running() {
        List<SimulatedMember> running = members();
        running.removeIf(member -> !member.isRunning());
        return running;
    }

    /** Those that are not being removed. */
    public List<SimulatedMember> staying() {
        return members().stream().filter(member -> !leaving.contains(member)).toList();
    }

    /** The rest of those that are staying, in a list of the caller's own. */
    public List<SimulatedMember> othersThan(SimulatedMember member) {
        List<SimulatedMember> others = new ArrayList<>(staying());
        others.remove(member);
        return others;
    }

    public List<SimulatedMember> voters() {
        return having(Member.Role.VOTER);
    }

    public List<SimulatedMember> learners() {
        return having(Member.Role.LEARNER);
    }

    private List<SimulatedMember> having(Member.Role role) {
        return staying().stream().filter(member -> roleOf(member) == role).toList();
    }

    /** Those that may vote in some group: the voters and the hosts. */
    public List<SimulatedMember> holders() {
        return staying().stream()
                .filter(member -> roleOf(member) != Member.Role.LEARNER)
                .toList();
    }

    /** The holders in a zone, or all of them if it is empty. */
    public List<SimulatedMember> holdersIn(String zone) {
        return holders().stream()
                .filter(member -> zone.isEmpty() || member.zone().equals(zone))
                .toList();
    }

    /** How many members may be down, whichever they are, with every group sure to go on. */
    public int tolerated() {
        return layout.tolerated(voters().size());
    }

    /** Whether every group has room for all its voters without this member, so that its removal must be allowed. */
    public boolean canDoWithout(SimulatedMember member) {
        if (!holders().contains(member)) return true;
        if (voters().equals(List.of(member)) || holders().size() <= layout.replicas()) return false;
        return !layout.homes().contains(member.zone())
                || holdersIn(member.zone()).size() > Layout.HOME_VOTERS;
    }

    /** Whether a majority is left without any one voter. */
    public boolean canSpareOne() {
        return voters().size() >= MIN_VOTERS_TO_SPARE_ONE;
    }

    /** Whether the member votes, and a majority is left without it. */
    public boolean canSpare(SimulatedMember member) {
        return canSpareOne() && holders().contains(member);
    }

    public static Optional<Member> find(List<Member> members, SimulatedMember wanted) {
        return members.stream()
                .filter(member -> member.name().equals(wanted.name()))
                .findAny();
    }

    /** Whether the member serves in all its groups, and lists the members as they should be. */
    public boolean isSettled(SimulatedMember member) {
        if (!member.isRunning() || !member.isSettled()) return false;
        List<Member> known = new ArrayList<>(member.node().cluster().members());
        known.removeIf(listed -> listed.address().startsWith(ABSENT_HOST)); // a try to add it may arrive late
        List<SimulatedMember> wanted = new ArrayList<>(staying());
        witness().ifPresent(wanted::add);
        return known.size() == wanted.size()
                && wanted.stream()
                        .allMatch(expected -> find(known, expected)
                                .filter(found ->
                                        found.started() && found.address().equals(expected.address()))
                                .filter(found -> found.role() == roleOf(expected))
                                .isPresent());
    }

    /** Those that keep the cluster from being whole at this instant. */
    public List<SimulatedMember> unsettled() {
        List<SimulatedMember> unsettled = new ArrayList<>(staying());
        unsettled.removeIf(this::isSettled);
        witness().filter(witness -> !witness.isSettled()).ifPresent(unsettled::add);
        return unsettled;
    }

    /** A computer for a member that has yet to be added. */
    public SimulatedMember newcomer() {
        SimulatedMember newcomer = cluster.newMember(nextName()).join(staying());
        checked.startsEmpty(newcomer);
        if (chooseRelease != null) chooseRelease.accept(newcomer);
        return newcomer;
    }

    public String nextName() {
        int number = cluster.members().size();
        return number < 26 ? Character.toString('a' + number) : "m" + number;
    }

    public void expectFoundingAtFirstLevel() {
        foundedAtNewestLevel = false;
    }

    public boolean isFoundedAtNewestLevel() {
        return foundedAtNewestLevel;
    }

    /** Says that members may come to run an older release, and how that of a newcomer is chosen. */
    public void expectOldReleases(Consumer<SimulatedMember> choose) {
        chooseRelease = choose;
    }

    /** Whether every member runs the newest release, and will go on doing so. */
    public boolean runsNewestRelease() {
        return chooseRelease == null && members.stream().allMatch(member -> member.newestLevel() == Levels.NEWEST);
    }

    /** Lets a member stop, or refuse to start, if the test accepts the failure or one of its causes. */
    public void excuse(BiPredicate<SimulatedMember, Throwable> test) {
        excuses = excuses.or(test);
    }

    public void add(SimulatedMember member, Member.Role role) {
        members.add(member);
        roles.put(member, role);
        if (role == Member.Role.HOST) checked.expectHost(member);
    }

    public void promote(SimulatedMember member) {
        roles.put(member, Member.Role.VOTER);
    }

    /** From now on the member may stop itself. */
    public void expectToLeave(SimulatedMember member) {
        leaving.add(member);
        onDeparture.forEach(Runnable::run);
    }

    /** Runs an action whenever a member is about to be removed. */
    public void onDeparture(Runnable action) {
        onDeparture.add(action);
    }

    /** From now on nothing restarts the member. */
    public void forget(SimulatedMember member) {
        members.remove(member);
    }

    /** Nothing restarts the member until it is released, though the faults end. */
    public void holdDown(SimulatedMember member) {
        heldDown.add(member);
    }

    public boolean isHeldDown(SimulatedMember member) {
        return heldDown.contains(member);
    }

    public void release(SimulatedMember member) {
        heldDown.remove(member);
        member.stopCause().ifPresent(cause -> judge(member, cause, member.refusedToStart()));
        revive(member);
    }

    /** Starts the member's node, unless it runs already or is no longer wanted. */
    public void revive(SimulatedMember member) {
        if (member.isRunning() || !members.contains(member) || isHeldDown(member)) return;
        try {
            member.start();
        } catch (UncheckedIOException refusal) {
            judge(member, refusal, true);
        }
    }

    public void reviveAfter(Duration delay, SimulatedMember member) {
        cluster.schedule(delay, () -> revive(member));
    }

    private void supervise() {
        for (SimulatedMember member : processes()) {
            Throwable cause = member.stopCause().orElse(null);
            if (cause == null || isHeldDown(member)) continue;
            judge(member, cause, member.refusedToStart());
            revive(member);
        }
        cluster.schedule(SUPERVISE_EVERY, this::supervise);
    }

    private void judge(SimulatedMember member, Throwable failure, boolean atStart) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (excuses.test(member, cause) || (atStart && cause instanceof DiskFullException)) return;
        }
        if (leaving.contains(member) && String.valueOf(failure.getMessage()).contains("removed")) return;
        Violation violation = new Violation(Violation.Promise.NO_HALT, member + " stops: " + failure);
        violation.initCause(failure);
        checked.report(violation);
    }
}
