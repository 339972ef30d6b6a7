package io.hedgerow.internal.cluster;

import io.hedgerow.api.Member.Role;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.Peer;
import io.hedgerow.internal.quorum.Quorums;
import java.util.List;
import java.util.function.Predicate;

/**
 * Checks that the cluster can do without a member: a majority of the voters that remain must answer. They must do so
 * after the request, since one that froze a moment before it still looks reachable. It belongs to the loop.
 */
final class Removal {
    private final Mesh mesh;
    private final Seat leaver;
    private final List<Long> remaining;
    private final boolean costsAVote;
    private final long askedAt;

    Removal(Mesh mesh, Membership membership, Seat leaver, long now) {
        this.mesh = mesh;
        this.leaver = leaver;
        remaining = membership.remove(leaver).plan().voters();
        costsAVote = leaver.role() == Role.WITNESS
                || !remaining.equals(membership.plan().voters());
        askedAt = now;
        mesh.pingAll();
    }

    /** Whether enough members have answered. Throws if too few are left that could. */
    boolean isSafe() {
        if (!costsAVote || hasQuorum(peer -> isFit(peer) && peer.hasAnsweredSince(askedAt))) return true;
        if (hasQuorum(Removal::isFit)) return false;
        List<String> absent = remaining.stream()
                .filter(voter -> !passes(voter, Removal::isFit))
                .map(mesh.peers()::nameOf)
                .toList();
        throw new RejectedException(
                Reason.CONFLICT,
                "removing '" + leaver.name() + "' would leave the cluster without a majority, since " + absent
                        + " cannot vote now; bring back or remove those first");
    }

    private boolean hasQuorum(Predicate<Peer> test) {
        return Quorums.isQuorum(remaining, voter -> passes(voter, test));
    }

    private boolean passes(long voter, Predicate<Peer> test) {
        Peer peer = mesh.peers().peer(voter);
        return voter == mesh.self() || (peer != null && test.test(peer));
    }

    private static boolean isFit(Peer peer) {
        return peer.isReachable() && !peer.hello().standing().doubted();
    }
}
