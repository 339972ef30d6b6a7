package io.hedgerow.internal.group.stamp;

import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.context.GroupState;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.history.Stamp;
import io.hedgerow.internal.shared.ClusterClock;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.wire.Levels;
import java.util.List;

/** What time it is for a group, as this member would stamp it. It belongs to the loop. */
public record GroupClock(History history, Peers peers, Role role, ClusterClock clock, GroupState state) {
    /** Whether batches carry stamps. Below the second level a member may run a release that would lose them. For any thread. */
    public boolean isInUse() {
        return peers.agreedLevel() >= Levels.SECOND || !state.isUnused();
    }

    /** The microseconds since 1970, or {@link ClusterClock#UNKNOWN} if no other member's clock has been heard yet. */
    long micros(long now) {
        long heard = clock.micros(now, decidesAlone());
        if (heard == ClusterClock.UNKNOWN && !standsStill()) return heard;
        return Math.max(heard, Math.max(state.time(), Stamp.NO_TIME + 1));
    }

    boolean isDisputed() {
        return clock.isDisputed(decidesAlone()) || standsStill();
    }

    /**
     * Whether this voter has a grant to go on alone, and has heard no other clock since it started. Writes must not wait
     * for one, and its own may be the one that is wrong, so it stamps the time that the group already has.
     */
    private boolean standsStill() {
        return clock.micros(0, false) == ClusterClock.UNKNOWN
                && role.canVote()
                && role.grantedHalf().equals(List.of(role.self()));
    }

    private boolean decidesAlone() {
        Voters voters = history.configuration().voters();
        return voters.members().size() == 1 && voters.contains(peers.self());
    }
}
