package io.hedgerow.internal.raft;

/** How a {@link Role} ends itself. Each call replaces it at once, so the role must do nothing more afterwards. */
interface Transitions {
    /**
     * Follows in the present term, and so keeps the vote.
     *
     * @param electionAt when to campaign unless a leader is heard from
     * @param relay a voter that can pass requests on to a leader, or nobody
     */
    void becomeFollower(long electionAt, long relay);

    /** Follows in a later term. */
    void adoptTerm(long laterTerm);

    void becomePreCandidate(long relay);

    /** With {@code transfer}, the leader itself has asked for the election. */
    void becomeCandidate(boolean transfer);

    void becomeLeader();

    /** Follows in the present term, and waits a whole election timeout before campaigning. */
    void stepDown();
}
