package io.hedgerow.internal.group;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Master;
import io.hedgerow.internal.consensus.Host;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * This member's part in the master lease. A bidder counts its lease from before it proposed, less a margin; everybody
 * else counts it in full from when they learned of it. So the holder's ends first, and only clock rates matter.
 *
 * <p>With lease reads the master answers from its own prefix. Nobody else may then reveal a slot that the master has
 * not reached, so their results are held until it has, or until a decision ends its tenure.
 */
final class Mastership {
    /** Covers clocks whose rates differ by up to 2% each way. */
    private static final int MARGIN_DIVISOR = 20;

    private static final int RENEWALS_PER_LEASE = 4;
    private static final int STAGGER_DIVISOR = 8;

    private record Held(long slot, Runnable action) {}

    private final Replica replica;
    private final MasterHandle handle;
    private final long leaseNanos;
    private final boolean leaseReads;
    private final Queue<Held> held = new ArrayDeque<>(1);
    private Lease lease = Lease.NONE;
    private long previousVersion;
    private long learnedAt;
    private long lastBidAt;
    private long mineUntil;
    private boolean proposing;

    Mastership(Replica replica, GroupOptions options, MasterHandle handle) {
        this.replica = replica;
        this.handle = handle;
        leaseNanos = options.masterLease().toNanos();
        leaseReads = options.leaseReads();
        learnedAt = replica.now();
    }

    void step(long now) {
        if (leaseNanos == 0) return;
        Lease current = replica.history().lease();
        if (current.version() != lease.version()) {
            previousVersion = lease.version();
            lease = current;
            learnedAt = now;
        }
        if (!isHolder() || isSuspended() || replica.isDue(mineUntil, now)) mineUntil = 0;
        if (!proposing && replica.isReplayed()) act(now);
        handle.publish(lease.holder() == Host.NOBODY ? null : tenure(), mineUntil);
        while (!held.isEmpty() && mayReveal(held.element().slot))
            held.remove().action.run();
    }

    boolean mayReadAlone(long now) {
        return leaseReads && now < mineUntil && replica.history().lease().holder() == replica.self();
    }

    boolean othersWaitForMe() {
        return leaseReads && replica.history().lease().holder() == replica.self();
    }

    /** Runs an action that reveals the state at a slot, as soon as that is safe. Called on the apply thread. */
    void reveal(long slot, Runnable action) {
        if (leaseReads) replica.post(() -> held.add(new Held(slot, action)));
        else action.run();
    }

    void stop() {
        held.clear();
        if (leaseNanos != 0) handle.publish(null, 0);
    }

    private boolean mayReveal(long slot) {
        return lease.holder() == Host.NOBODY
                || slot <= lease.confirmed()
                || (slot <= replica.progress.prefixOf(lease.holder()) && !mayBeAClone(lease.holder()));
    }

    /** A clone's progress says nothing of its original's, which may hold the lease and be answering reads. */
    private boolean mayBeAClone(long holder) {
        return holder == replica.self()
                ? mayBeHeldByOriginal()
                : replica.services.trust().doubts(holder);
    }

    /** Whether this member may be a clone, and the lease is in the name of another run of it. */
    boolean mayBeHeldByOriginal() {
        Lease current = replica.history().lease();
        return replica.readmission.isDoubted()
                && current.holder() == replica.self()
                && current.incarnation() != replica.incarnation;
    }

    private Master.Tenure tenure() {
        // A restore moves the slots of the groups that it brings, but a program may create again one that the backup
        // lacked.
        long floor = replica.peers().restoredAt();
        long token = lease.token() < floor ? floor + lease.token() : lease.token();
        return new Master.Tenure(replica.peers().nameOf(lease.holder()), token);
    }

    /** A master acts on its state, so a replica whose state is not borne out must not be one. */
    private boolean isSuspended() {
        return replica.crossCheck.suspension() != null;
    }

    private boolean isHolder() {
        return lease.holder() == replica.self() && lease.incarnation() == replica.incarnation;
    }

    private void act(long now) {
        List<Long> voters = replica.configuration().voters().members();
        long preferred = replica.preferredMember();
        if (isHolder()) {
            boolean successorReady = preferred != replica.self()
                    && !replica.crossCheck.differsFrom(preferred)
                    && previousVersion >= lease.token()
                    && replica.progress.prefixOf(preferred) >= previousVersion;
            if (successorReady || isSuspended() || !voters.contains(replica.self())) resign();
            else if (replica.isDue(lastBidAt + leaseNanos / RENEWALS_PER_LEASE, now)) bid(now);
        } else if (voters.contains(replica.self()) && !isSuspended()) {
            // A lease in this member's name from before a restart is void: nobody is left to act on it.
            boolean vacant =
                    lease.holder() == Host.NOBODY || (lease.holder() == replica.self() && !mayBeHeldByOriginal());
            int rank = Math.floorMod(voters.indexOf(replica.self()) - voters.indexOf(preferred), voters.size());
            long stagger = rank * (leaseNanos / STAGGER_DIVISOR + 2 * replica.route.longestRoundTrip());
            if (replica.isDue(learnedAt + (vacant ? 0 : leaseNanos) + stagger, now)) bid(now);
        }
    }

    private void bid(long now) {
        proposing = true;
        lastBidAt = now;
        replica.controls.submit(
                new Control.Bid(lease.version(), replica.history().prefix()), accepted -> {
                    proposing = false;
                    if (!accepted) return;
                    mineUntil = now + leaseNanos - leaseNanos / MARGIN_DIVISOR;
                    replica.count("master.lease_won");
                });
    }

    /** The lease ends here before anybody can learn that it has. */
    private void resign() {
        proposing = true;
        mineUntil = 0;
        handle.publish(tenure(), 0);
        replica.count("master.resigned");
        replica.controls.submit(new Control.Resign(lease.version()), accepted -> proposing = false);
    }
}
