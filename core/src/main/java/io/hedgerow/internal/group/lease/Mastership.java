package io.hedgerow.internal.group.lease;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Master;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.base.VotingRight;
import io.hedgerow.internal.group.intake.HeldResults;
import io.hedgerow.internal.group.propose.Controls;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.history.Lease;
import io.hedgerow.internal.shared.Peers;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;

/**
 * This member's part in the master lease. A bidder counts its lease from before it proposed, less a margin; everybody
 * else counts it in full from when they learned of it. So the holder's ends first, and only clock rates matter.
 *
 * <p>A lease belongs to one incarnation of a member. A later one waits it out like anybody else, because a clone of a
 * whole volume looks just like a restart, while its original may be cut off and still act as master.
 *
 * <p>With lease reads the master answers from its own prefix. Nobody else may then reveal a slot that the master has
 * not reached, so their results are held until it has, or until a decision ends its tenure.
 *
 * <p>It belongs to the loop.
 */
public final class Mastership {
    /** Covers clocks whose rates differ by up to 2% each way. */
    private static final int MARGIN_DIVISOR = 20;

    private static final int RENEWALS_PER_LEASE = 4;
    private static final int STAGGER_DIVISOR = 8;

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Role role;
    private final Replay replay;
    private final VotingRight right;
    private final Progress progress;
    private final Controls controls;
    private final HeldResults results;
    private final MasterHandle handle;
    private final LongPredicate isSuspect;
    private final BooleanSupplier isSuperseded;
    private final long leaseNanos;
    private final boolean leaseReads;
    private Lease lease = Lease.NONE;
    private long previousVersion;
    private long learnedAt;
    private long lastBidAt;
    private long mineUntil;
    private boolean proposing;

    /**
     * {@code isSuspect} says whether a member's state may be wrong, as far as this one knows, and {@code isSuperseded}
     * whether the history shows that another run has taken this member's place.
     */
    public Mastership(
            ReplicaLoop loop,
            History history,
            Peers peers,
            Role role,
            Replay replay,
            VotingRight right,
            Progress progress,
            Controls controls,
            HeldResults results,
            MasterHandle handle,
            LongPredicate isSuspect,
            BooleanSupplier isSuperseded,
            GroupOptions options) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.role = role;
        this.replay = replay;
        this.right = right;
        this.progress = progress;
        this.controls = controls;
        this.results = results;
        this.handle = handle;
        this.isSuspect = isSuspect;
        this.isSuperseded = isSuperseded;
        leaseNanos = options.masterLease().toNanos();
        leaseReads = options.leaseReads();
        learnedAt = loop.now();
    }

    public void step(long now) {
        if (leaseNanos == 0) return;
        Lease current = history.lease();
        if (current.version() != lease.version()) {
            previousVersion = lease.version();
            lease = current;
            learnedAt = now;
        }
        if (!role.holds(lease) || isSuspended() || loop.isDue(mineUntil, now)) mineUntil = 0;
        if (!proposing && replay.isDone()) act(now);
        handle.publish(lease.holder() == Host.NOBODY ? null : tenure(), mineUntil);
        results.release(this::mayReveal);
    }

    public boolean mayReadAlone(long now) {
        return leaseReads && now < mineUntil && history.lease().holder() == role.self();
    }

    public void stop() {
        results.clear();
        if (leaseNanos != 0) handle.publish(null, 0);
    }

    private boolean mayReveal(long slot) {
        return lease.holder() == Host.NOBODY || slot <= lease.confirmed() || slot <= progress.prefixOfMaster(lease);
    }

    private Master.Tenure tenure() {
        // A restore moves on the slots of the groups in the backup. A group that the backup lacked starts from slot 1
        // again, and without the floor its tokens would repeat those of the old cluster.
        long floor = peers.restoredAt();
        long token = lease.token() < floor ? floor + lease.token() : lease.token();
        return new Master.Tenure(peers.nameOf(lease.holder()), token);
    }

    /**
     * A master acts on its state, so a replica whose state is not borne out must not be one. Nor must one that may have a
     * twin, since either of the two may be told to stop.
     */
    private boolean isSuspended() {
        return isSuspect.test(role.self()) || right.isDoubted() || isSuperseded.getAsBoolean();
    }

    /** A sole voter gains nothing by waiting for its earlier self: if that is alive, it decides alone too. */
    private boolean isVacant() {
        return lease.holder() == Host.NOBODY
                || history.configuration().voters().all().equals(List.of(lease.holder()));
    }

    private void act(long now) {
        List<Long> voters = history.configuration().voters().members();
        long preferred = role.preferredMember();
        if (role.holds(lease)) {
            boolean successorReady = preferred != role.self()
                    && !isSuspect.test(preferred)
                    && !right.doubts(preferred)
                    && previousVersion >= lease.token()
                    && progress.prefixOf(preferred) >= previousVersion;
            if (successorReady || isSuspended() || !voters.contains(role.self())) resign();
            else if (loop.isDue(lastBidAt + leaseNanos / RENEWALS_PER_LEASE, now)) bid(now);
        } else if (voters.contains(role.self()) && !isSuspended()) {
            boolean vacant = isVacant();
            int rank = Math.floorMod(voters.indexOf(role.self()) - voters.indexOf(preferred), voters.size());
            long stagger = rank * (leaseNanos / STAGGER_DIVISOR + 2 * role.longestRoundTrip());
            if (loop.isDue(learnedAt + (vacant ? 0 : leaseNanos) + stagger, now)) bid(now);
        }
    }

    private void bid(long now) {
        proposing = true;
        lastBidAt = now;
        controls.submit(new Control.Bid(lease.version(), history.prefix()), accepted -> {
            proposing = false;
            if (!accepted) return;
            mineUntil = now + leaseNanos - leaseNanos / MARGIN_DIVISOR;
            loop.count("master.lease_won");
        });
    }

    /** The lease ends here before anybody can learn that it has. */
    private void resign() {
        proposing = true;
        mineUntil = 0;
        handle.publish(tenure(), 0);
        loop.count("master.resigned");
        controls.submit(new Control.Resign(lease.version()), accepted -> proposing = false);
    }
}
