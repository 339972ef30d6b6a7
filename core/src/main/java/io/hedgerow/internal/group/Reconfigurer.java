package io.hedgerow.internal.group;

import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Voters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a group to the directory's {@link Plan}, a step at a time: newcomers join as learners, become voters once they
 * have the state, and former voters are let go by a decision of the new ones, which proves that those have it all.
 * Any member may take a step, the leader first; a step that comes second finds the version changed and does nothing.
 */
final class Reconfigurer {
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long FOLLOWER_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(600);

    private final Replica replica;
    private @Nullable Plan plan;
    private boolean settled = true;
    private long seenVersion;
    private long changedAt;
    private long checkAt;
    private long prefixAtChange;
    private long prefixAtLastCheck;
    private boolean proposing;

    Reconfigurer(Replica replica) {
        this.replica = replica;
    }

    void follow(Plan next) {
        plan = next;
        seenVersion = 0;
    }

    @Nullable
    Plan plan() {
        return plan;
    }

    /** Whether the group has the members of the plan, or of a later one. */
    boolean isSettled() {
        Configuration current = replica.configuration();
        return plan == null
                || plan.version() < current.plan()
                || (plan.version() == current.plan()
                        && !current.voters().isJoint()
                        && sameMembers(current.voters().members(), plan.voters())
                        && sameMembers(current.learners(), plan.learners()));
    }

    void step(long now) {
        Configuration current = replica.configuration();
        if (current.version() != seenVersion) {
            seenVersion = current.version();
            settled = isSettled();
            changedAt = now;
            checkAt = now;
            prefixAtChange = replica.history().prefix();
            prefixAtLastCheck = prefixAtChange;
        }
        if (settled || proposing || !replica.isReplayed() || !replica.isDue(checkAt, now)) return;
        checkAt = now + CHECK_NANOS;
        replica.wakeBy(checkAt);
        if (current.voters().isJoint() || !current.includes(replica.self())) return;
        if (plan != null && isMyTurn(now)) advance(current, plan);
        prefixAtLastCheck = replica.history().prefix();
    }

    private boolean isMyTurn(long now) {
        return replica.route.canVote()
                && (replica.leader() == replica.self() || now - changedAt >= FOLLOWER_DELAY_NANOS);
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
        List<Long> voters = nextVoters(before, wanted.voters());
        if (sameMembers(voters, before) || !Voters.of(voters).isQuorum(this::isFit)) return;
        Core<?> core = Objects.requireNonNull(replica.route.votingCore());
        if (core.changeVoters(before, voters)) replica.wake();
        else propose(current.sealed(current.protocol(), voters));
    }

    /** The wanted voters that have the state, and for each that is still without it, one of those that are to go. */
    private List<Long> nextVoters(List<Long> before, List<Long> wanted) {
        List<Long> voters = new ArrayList<>();
        for (long member : wanted) {
            if (before.contains(member) || replica.progress.prefixOf(member) >= prefixAtLastCheck) voters.add(member);
            else if (replica.peers().reachable(member)) return before; // it is copying the state
        }
        // Otherwise a newcomer that has died would leave writes on fewer disks than the list of members shows.
        before.stream()
                .filter(member -> !wanted.contains(member))
                .sorted(Comparator.comparing(member -> !replica.peers().reachable(member)))
                .limit(wanted.size() - voters.size())
                .forEach(voters::add);
        return voters;
    }

    /**
     * Whether the group may come to depend on this member. One that froze a moment ago still counts as reachable, so it
     * must also have learned the configuration that began this change, which was decided after the operator's command.
     */
    private boolean isFit(long member) {
        return replica.peers().reachable(member)
                && replica.progress.prefixOf(member) >= prefixAtChange
                && !replica.services.trust().doubts(member);
    }

    private void propose(Configuration next) {
        proposing = true;
        replica.controls.submit(new Control.Reconfigure(next), accepted -> proposing = false);
    }

    private static boolean sameMembers(List<Long> some, List<Long> others) {
        return some.size() == others.size() && some.containsAll(others);
    }
}
