package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;

/**
 * Finds owners that answer, but so late that they set everybody's pace. An owner is charged for the time in which a
 * chosen command waits for its slot, beyond what the network explains, and the charge wears off.
 */
final class SlowOwners {
    /** An owner may hold the others up for one part in this many of the time. */
    private static final int WEAR_FACTOR = 10;

    /** The share of a timeout that each wait may take for free, on top of two round trips. */
    private static final int GRACE_DIVISOR = 50;

    private final Host<Message> host;
    private final SlotOwners owners;
    private final Electorate<Message> electorate;

    /** For each voter, when its charge will have worn off. */
    private final long[] clearAt;

    private long blockingSlot;
    private long blockedSince;

    SlowOwners(Host<Message> host, SlotOwners owners, Electorate<Message> electorate) {
        this.host = host;
        this.owners = owners;
        this.electorate = electorate;
        clearAt = new long[electorate.size()];
    }

    /** Notes which slot a chosen command waits for now; 0 if none does. */
    void observe(long slot) {
        if (slot == blockingSlot) return;
        if (blockingSlot != 0) charge(owners.ownerOf(blockingSlot), host.now() - blockedSince);
        blockingSlot = slot;
        blockedSince = host.now();
    }

    /** Drops the present wait, which has turned out to be this member's own fault. */
    void excuse() {
        blockingSlot = 0;
    }

    /** Whether the voter's charge has passed half a timeout. */
    boolean isSlow(long voter) {
        long left = clearAt[electorate.indexOf(voter)] - host.now();
        return left > 0 && left / WEAR_FACTOR > electorate.timeoutNanos() / 2;
    }

    private void charge(long voter, long waited) {
        long excess = waited - host.tuning().electionTimeoutNanos() / GRACE_DIVISOR;
        if (excess > 0) excess -= 2 * electorate.roundTripNanos();
        if (excess <= 0) return;
        int index = electorate.indexOf(voter);
        // One long wait proves little: this member may have been the one that stood still.
        clearAt[index] = Math.max(clearAt[index], host.now()) + WEAR_FACTOR * Math.min(excess, electorate.retryNanos());
    }
}
