package io.hedgerow.sim.internal.rules;

/** A step of a core after which a fault does the most harm, if any rule is broken. */
public enum Moment {
    /** A core has started: after a restart, in a new epoch, or on a snapshot. */
    CORE_STARTED,
    /** A term, a promise or a reservation has been stored, and is not yet synced. */
    HEADER_STORED,
    /** A vote for a value has been stored, and is not yet synced. */
    VOTE_STORED,
    /** A vote, a promise or an acknowledgement has left for another member. */
    ANSWERED,
    /** The member is the first to know of a decision. */
    DECIDED
}
