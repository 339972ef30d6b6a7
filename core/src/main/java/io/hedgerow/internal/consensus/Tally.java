package io.hedgerow.internal.consensus;

import java.util.BitSet;

/** The voters that have answered one request. An answer that is repeated counts once. */
public final class Tally {
    private final Peers<?> peers;
    private final BitSet answered = new BitSet();

    public Tally(Peers<?> peers) {
        this.peers = peers;
    }

    /** Counts a voter, and returns whether it is the one that makes a majority. */
    public boolean add(long voter) {
        if (contains(voter)) return false;
        answered.set(peers.indexOf(voter));
        return size() == peers.majority();
    }

    public boolean contains(long voter) {
        return answered.get(peers.indexOf(voter));
    }

    public int size() {
        return answered.cardinality();
    }

    public boolean isMajority() {
        return size() >= peers.majority();
    }
}
