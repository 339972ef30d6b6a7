package io.hedgerow.internal.quorum;

import java.util.BitSet;

/**
 * The voters that have answered one request. An answer that is repeated counts once. It belongs to its maker's thread.
 */
public final class Tally {
    private final Quorums quorums;
    private final BitSet answered = new BitSet();

    public Tally(Quorums quorums) {
        this.quorums = quorums;
    }

    /** Counts a voter, and returns whether it is the one that completes a quorum. */
    public boolean add(long voter) {
        boolean hadQuorum = isQuorum();
        answered.set(indexOf(voter));
        return !hadQuorum && isQuorum();
    }

    /** Whether there is no quorum yet, and this voter's answer would complete one. */
    public boolean lacksOnly(long voter) {
        return !isQuorum() && quorums.isQuorum(other -> other == voter || contains(other));
    }

    public boolean contains(long voter) {
        return answered.get(indexOf(voter));
    }

    public int size() {
        return answered.cardinality();
    }

    public boolean isQuorum() {
        return quorums.isQuorum(answered);
    }

    /** Whether the same answers form a quorum of another kind, among the same voters. */
    public boolean isQuorumOf(Quorums kind) {
        return kind.isQuorum(answered);
    }

    public void clear() {
        answered.clear();
    }

    /**
     * A quorum that counted a learner need not meet the other quorums, so callers must drop learners' answers first.
     */
    private int indexOf(long voter) {
        int index = quorums.indexOf(voter);
        if (index < 0) throw new IllegalArgumentException("member " + voter + " has no vote to count");
        return index;
    }
}
