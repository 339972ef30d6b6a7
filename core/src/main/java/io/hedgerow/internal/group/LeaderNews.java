package io.hedgerow.internal.group;

import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Peers;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and counts the changes of leader that one replica sees. It belongs to the loop. */
final class LeaderNews {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderNews.class);

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Role role;
    private final Meters meters;
    private @Nullable Configuration configuration;
    private @Nullable List<Long> reachable;
    private @Nullable Core<?> core;
    private boolean reachesMajority;
    private long leader = Host.NOBODY;

    LeaderNews(ReplicaLoop loop, History history, Peers peers, Role role, Meters meters) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.role = role;
        this.meters = meters;
    }

    void step() {
        // Without a core the replica is replaying, or between two protocols, and what it knows of leaders is old.
        if (role.core() == null) return;
        Core<?> voting = role.votingCore();
        long now = !reachesMajority() ? Host.NOBODY : voting != null ? voting.settledLeader() : role.leader();
        if (now == leader) return;
        if (now != Host.NOBODY) meters.leaderChanges.accept(1);
        // With thousands of groups, one lost member would fill the log.
        if (loop.isCrowded()) LOG.debug("{} {}", loop.label(), describe(now));
        else LOG.info("{} {}", loop.label(), describe(now));
        leader = now;
    }

    private String describe(long next) {
        if (next == Host.NOBODY) return "has lost its leader '" + peers.nameOf(leader) + "': it reaches no majority";
        String news = "has the leader '" + peers.nameOf(next) + "'";
        return leader == Host.NOBODY ? news : news + ", in place of '" + peers.nameOf(leader) + "'";
    }

    @SuppressWarnings("ReferenceEquality") // all are replaced when they change, and this runs at every step
    private boolean reachesMajority() {
        if (configuration != history.configuration() || reachable != peers.reachable() || core != role.core()) {
            core = role.core(); // a grant starts a new one
            configuration = history.configuration();
            reachable = peers.reachable();
            reachesMajority = configuration.voters().canRecover(role.grantedHalf(), peers::reachable);
        }
        return reachesMajority;
    }
}
