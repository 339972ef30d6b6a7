package io.hedgerow.internal.group.members;

import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.propose.Controls;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.shared.Trust;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a group to the directory's {@link Plan}, a step at a time: newcomers join as learners, become voters once they
 * have the state, and former voters are let go by a decision of the new ones, which proves that those have it all.
 * Any member may take a step, the leader first; a step that comes second finds the version changed and does nothing.
 * It belongs to the loop.
 */
public final class Reconfigurer {
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long FOLLOWER_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(600);
    private static final long RESIGN_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Role role;
    private final Replay replay;
    private final Trust trust;
    private final Progress progress;
    private final Controls controls;
    private final boolean placed;
    private @Nullable Plan plan;
    private boolean settled = true;
    private long seenVersion;
    private long changedAt;
    private long checkAt;
    private long prefixAtChange;
    private long prefixAtLastCheck;
    private boolean proposing;
    private boolean askedAgain;

    public Reconfigurer(
            ReplicaLoop loop,
            History history,
            Peers peers,
            Role role,
            Replay replay,
            Trust trust,
            Progress progress,
            Controls controls,
            boolean placed) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.role = role;
        this.replay = replay;
        this.trust = trust;
        this.progress = progress;
        this.controls = controls;
        this.placed = placed;
    }

    public void follow(Plan next) {
        plan = next;
        seenVersion = 0;
    }

    public @Nullable Plan plan() {
        return plan;
    }

    /** Whether the group has the members of the plan, or of a later one. */
    public boolean isSettled() {
        Configuration current = history.configuration();
        return plan == null
                || plan.version() < current.plan()
                || (plan.version() == current.plan()
                        && !current.voters().isJoint()
                        && sameMembers(current.voters().members(), plan.voters())
                        && sameMembers(current.learners(), plan.learners())
                        && current.voters().witness() == current.witnessUnder(plan));
    }

    /** Whether a placed group has let this member go, so that its replica only waits to be dropped. */
    public boolean hasLeft() {
        Configuration current = history.configuration();
        if (!placed || plan == null || current.includes(role.self())) return false;
        return !plan.includes(role.self()) || current.plan() >= plan.version();
    }

    public void step(long now) {
        Configuration current = history.configuration();
        if (current.version() != seenVersion) {
            seenVersion = current.version();
            settled = isSettled();
            askedAgain = false;
            changedAt = now;
            checkAt = now;
            prefixAtChange = history.prefix();
            prefixAtLastCheck = prefixAtChange;
        }
        if (settled || proposing || !replay.isDone() || !loop.isDue(checkAt, now)) return;
        checkAt = now + CHECK_NANOS;
        loop.wakeBy(checkAt);
        if (current.voters().isJoint() || !role.isAdmitted()) return;
        if (plan != null && isMyTurn(now) && !awaitsResignation(current, plan, now)) advance(current, plan);
        prefixAtLastCheck = history.prefix();
    }

    private boolean isMyTurn(long now) {
        return role.canVote() && (role.leader() == role.self() || now - changedAt >= FOLLOWER_DELAY_NANOS);
    }

    /** A master can resign only while it is a member. Otherwise the group would wait for its lease to run out. */
    private boolean awaitsResignation(Configuration current, Plan wanted, long now) {
        long master = history.lease().holder();
        return current.learners().contains(master)
                && !wanted.includes(master)
                && peers.reachable(master)
                && now - changedAt < RESIGN_NANOS;
    }

    private void advance(Configuration current, Plan wanted) {
        List<Long> learners = Stream.concat(wanted.voters().stream(), wanted.learners().stream())
                .filter(member -> !current.voters().contains(member))
                .toList();
        if (!sameMembers(learners, current.learners()) || current.plan() != wanted.version()) {
            propose(current.withLearners(learners, wanted.version()));
            return;
        }
        List<Long> before = current.voters().members();
        // The placer exchanges a newcomer that does not get there, so a placed group need never make do without it.
        if (placed && !wanted.voters().stream().allMatch(member -> before.contains(member) || isReady(member))) return;
        List<Long> voters = placed ? wanted.voters() : nextVoters(before, wanted.voters());
        long witness = current.witnessUnder(wanted);
        boolean sameWitness = witness == current.voters().witness();
        if (sameWitness && sameMembers(voters, before)) return;
        Configuration sealed = current.sealed(current.protocol(), voters, witness);
        if (!couldGoOnWith(sealed.voters(), before)) return;
        Core<?> core = Objects.requireNonNull(role.votingCore());
        if (!placed && sameWitness && core.changeVoters(before, voters)) loop.wake();
        else propose(sealed);
    }

    /**
     * A grant ends with its epoch, so it cannot stand in for the next voters. But where only the witness changes, the
     * granted half can ask the new one. It must not wait for the other half, which may never come back.
     */
    private boolean couldGoOnWith(Voters next, List<Long> before) {
        boolean mayAskAgain =
                next.hasActiveWitness() && sameMembers(next.members(), before) && peers.reachable(next.witness());
        return next.canRecover(mayAskAgain ? role.grantedHalf() : List.of(), this::isFit);
    }

    /** The wanted voters that have the state, and for each that is still without it, one of those that are to go. */
    private List<Long> nextVoters(List<Long> before, List<Long> wanted) {
        List<Long> voters = new ArrayList<>();
        for (long member : wanted) {
            if (before.contains(member) || progress.prefixOf(member) >= prefixAtLastCheck) voters.add(member);
            else if (peers.reachable(member)) return before; // it is copying the state
        }
        // Otherwise a newcomer that has died would leave writes on fewer disks than the list of members shows.
        before.stream()
                .filter(member -> !wanted.contains(member))
                .sorted(Comparator.comparing(member -> !peers.reachable(member)))
                .limit(wanted.size() - voters.size())
                .forEach(voters::add);
        return voters;
    }

    /**
     * Whether the group may come to depend on this member. One that froze a moment ago still counts as reachable, so it
     * must also have learned the configuration that began this change, which was decided after the operator's command.
     */
    private boolean isFit(long member) {
        return peers.reachable(member) && progress.prefixOf(member) >= prefixAtChange && !trust.doubts(member);
    }

    /** It must say twice that it has caught up, since its state machines may halt on what it has just copied. */
    private boolean isReady(long newcomer) {
        if (!isFit(newcomer) || progress.prefixOf(newcomer) < prefixAtLastCheck) return false;
        if (askedAgain) return true;
        askedAgain = true;
        progress.askAfresh(newcomer);
        return false;
    }

    private void propose(Configuration next) {
        proposing = true;
        controls.submit(new Control.Reconfigure(next), accepted -> proposing = false);
    }

    private static boolean sameMembers(List<Long> some, List<Long> others) {
        return some.equals(others) || (some.size() == others.size() && new HashSet<>(some).containsAll(others));
    }
}
