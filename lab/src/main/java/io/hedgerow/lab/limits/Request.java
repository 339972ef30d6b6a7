package io.hedgerow.lab.limits;

/** What a {@link MemberProcess} may ask of its child. Arguments and answers are whole numbers. */
enum Request {
    /** Given a count, creates or opens that many groups. */
    OPEN_GROUPS,
    /** Given commands outstanding, their size and milliseconds, writes to the first group. Answers a {@link Written}. */
    WRITE,
    /** Given a count, writes that many commands to each group, each only once the one before it has been applied. */
    WRITE_SINGLY,
    /** Takes a snapshot of the first group. */
    SNAPSHOT,
    /** Waits for a linearizable read of every group. */
    BARRIER,
    /** Answers the commands applied and the commands kept in the log, over all groups. */
    POSITIONS,
    /** Given a count, waits until that many commands are applied. */
    REACH,
    /** Given a query of one number, answers the first group's reply of one number. */
    QUERY,
    /** Answers how many pieces of catching up came as a snapshot. */
    SNAPSHOTS_FETCHED,
    /** Collects garbage, and answers a {@link Usage}. */
    USAGE
}
