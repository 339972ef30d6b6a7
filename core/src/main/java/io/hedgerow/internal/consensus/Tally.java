package io.hedgerow.internal.consensus;

import java.util.BitSet;

/** The voters that have answered one request. An answer that is repeated counts once. */
public final class Tally {
    private final Electorate<?> electorate;
    private final BitSet answered = new BitSet();

    public Tally(Electorate<?> electorate) {
        this.electorate = electorate;
    }

    /** Counts a voter, and returns whether it is the one that makes a majority. */
    public boolean add(long voter) {
        if (contains(voter)) return false;
        answered.set(electorate.indexOf(voter));
        return size() == electorate.majority();
    }

    public boolean contains(long voter) {
        return answered.get(electorate.indexOf(voter));
    }

    public int size() {
        return answered.cardinality();
    }

    public boolean isMajority() {
        return size() >= electorate.majority();
    }
}
