package io.hedgerow.internal.group.members;

import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.propose.Controls;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.shared.Peers;
import java.util.concurrent.TimeUnit;

/**
 * Ends a grant once the group can do without it. When a majority of the voters can vote and has caught up, it seals to
 * the same voters. A first decision in the new epoch then shows that both halves hold the history, so that the next grant
 * may name either. Any voter may take either step. It belongs to the loop.
 */
final class Reunion {
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(3);
    /** How far behind a voter may be. Writes will wait for it to make that up. */
    private static final long LAG_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Role role;
    private final Progress progress;
    private final Controls controls;
    private final RollCall rollCall;
    private long target;
    private long targetExpiresAt;
    private boolean proposing;

    Reunion(
            ReplicaLoop loop,
            History history,
            Peers peers,
            Role role,
            Progress progress,
            Controls controls,
            RollCall rollCall) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.role = role;
        this.progress = progress;
        this.controls = controls;
        this.rollCall = rollCall;
    }

    /**
     * Returns whether it needs the roll call.
     *
     * @param marked whether the epoch has a grant, or may get one from a request that is still on its way
     */
    boolean step(long now, boolean marked) {
        Configuration current = history.configuration();
        if (proposing || !role.canVote()) return false;
        if (!marked) {
            if (current.unconfirmed()) propose(current.confirmed(), "witness.whole_again");
            return false;
        }
        Voters voters = current.voters();
        if (!voters.isQuorum(peers::reachable)) return false;
        rollCall.keepOpen(now, LONGEST_PAUSE_NANOS);
        if (!voters.isQuorum(voter -> rollCall.isPresent(voter, now))) return true;
        if (now >= targetExpiresAt) {
            target = Math.max(history.prefix(), progress.furthest());
            targetExpiresAt = now + LAG_NANOS + 2 * role.longestRoundTrip();
        }
        if (voters.isQuorum(voter -> rollCall.isPresent(voter, now) && progress.prefixOf(voter) >= target))
            propose(current.sealed(current.protocol(), voters.members()), "witness.grant_ended");
        return true;
    }

    private void propose(Configuration next, String event) {
        proposing = true;
        controls.submit(new Control.Reconfigure(next), accepted -> {
            proposing = false;
            if (accepted) loop.count(event);
        });
    }
}
