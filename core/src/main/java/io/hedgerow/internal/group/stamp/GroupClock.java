package io.hedgerow.internal.group.stamp;

import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.group.context.GroupState;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.history.Stamp;
import io.hedgerow.internal.shared.ClusterClock;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.wire.Levels;

/** What time it is for a group, as this member would stamp it. It belongs to the loop. */
public record GroupClock(History history, Peers peers, ClusterClock clock, GroupState state) {
    /** Whether batches carry stamps. Below the second level a member may run a release that would lose them. For any thread. */
    public boolean isInUse() {
        return peers.agreedLevel() >= Levels.SECOND || !state.isUnused();
    }

    /** The microseconds since 1970, or {@link ClusterClock#UNKNOWN} if no other member's clock has been heard yet. */
    long micros(long now) {
        long heard = clock.micros(now, decidesAlone());
        return heard == ClusterClock.UNKNOWN ? heard : Math.max(heard, Math.max(state.time(), Stamp.NO_TIME + 1));
    }

    boolean isDisputed() {
        return clock.isDisputed(decidesAlone());
    }

    private boolean decidesAlone() {
        Voters voters = history.configuration().voters();
        return voters.members().size() == 1 && voters.contains(peers.self());
    }
}
