package io.hedgerow.internal.group.members;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.base.Route;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Grant;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.storage.GrantLog;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Asks the witness for a grant, when work is waiting and exactly half of the voters, this one among them, can vote. Any
 * timing would be safe. The waits only keep a group from being degraded without need. It belongs to the loop.
 */
final class Petition {
    /** Work that has not moved for this long is reason for a roll call, even if all links look sound. */
    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long REPEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    /** Rides out the moment between a link's opening and its first ping. */
    private static final long SETTLING_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    /** When the sites are cut apart, this lets the one with the first voter win in every group. */
    private static final long DEFERENCE_NANOS = 2 * Ticks.NANOS;

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Outbox outbox;
    private final Role role;
    private final Route route;
    private final GrantLog log;
    private final RollCall rollCall;
    private long advances;
    private long stalledSince = Host.NEVER;
    private long halvedSince = Host.NEVER;
    private long repeatAt;
    private boolean syncing;

    Petition(
            ReplicaLoop loop,
            History history,
            Peers peers,
            Outbox outbox,
            Role role,
            Route route,
            GrantLog log,
            RollCall rollCall) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.outbox = outbox;
        this.role = role;
        this.route = route;
        this.log = log;
        this.rollCall = rollCall;
    }

    /** Returns whether it needs the roll call. */
    boolean step(long now) {
        if (!route.hasWork() || !role.canVote() || !role.grantedHalf().isEmpty()) {
            stalledSince = Host.NEVER;
            halvedSince = Host.NEVER;
            return false;
        }
        if (stalledSince == Host.NEVER || advances != route.advances()) {
            advances = route.advances();
            stalledSince = now;
            halvedSince = Host.NEVER;
        }
        Voters voters = history.configuration().voters();
        if (voters.isQuorum(peers::reachable) && !loop.isDue(stalledSince + STALL_NANOS, now)) return false;
        if (!peers.reachable(voters.witness())) {
            loop.wakeBy(now + loop.unhurried(REPEAT_NANOS));
            return false;
        }
        rollCall.keepOpen(now, REPEAT_NANOS);
        List<Long> present = voters.members().stream()
                .filter(voter -> rollCall.isPresent(voter, now))
                .toList();
        boolean complete =
                voters.members().stream().allMatch(voter -> present.contains(voter) || rollCall.isAbsent(voter, now));
        if (!complete || !Quorums.isHalf(voters.members(), present)) {
            halvedSince = Host.NEVER;
        } else {
            halvedSince = Math.min(halvedSince, now);
            if (loop.isDue(Math.max(halvedSince + patience(voters, present), repeatAt), now)) ask(present, now);
        }
        return true;
    }

    private long patience(Voters voters, List<Long> half) {
        // Founders start a moment apart, and a voter that reaches the other half may yet get the work done.
        boolean founding = role.group() == Definition.DIRECTORY && history.prefix() == 0;
        if (founding || half.stream().anyMatch(rollCall::reachesMajority)) return RollCall.SILENCE_NANOS;
        return SETTLING_NANOS + (half.contains(voters.members().get(0)) ? 0 : DEFERENCE_NANOS);
    }

    /**
     * The request waits for the disk. Without its prefix, this member could restart in the epoch before, whose grant the
     * witness has overwritten. Without the mark, nobody might know that there is a grant to end.
     */
    private void ask(List<Long> half, long now) {
        repeatAt = now + loop.unhurried(REPEAT_NANOS);
        loop.wakeBy(repeatAt);
        if (syncing) return;
        syncing = true;
        Grant wanted = new Grant(history.configuration().epoch(), half);
        long witness = history.configuration().voters().witness();
        log.mark(wanted.epoch());
        loop.count("witness.asked");
        log.whenSynced(() -> {
            syncing = false;
            outbox.send(witness, Message.ASK_WITNESS, wanted::write);
        });
    }
}
