package io.hedgerow.sim.internal.check;

/** A broken promise. It is thrown from whichever call lets simulated time pass. */
public final class Violation extends AssertionError {
    private static final long serialVersionUID = 1;

    /** What is checked. */
    public enum Promise {
        /** Replicas apply the same commands at the same positions, and reach the same state. */
        AGREEMENT,
        /** What was acknowledged stays. */
        DURABILITY,
        /** A command applies at most once, however often it is submitted with its key, and only if it was submitted. */
        EXACTLY_ONCE,
        /** The commands of one node apply in the order of their submission. */
        ORIGIN_ORDER,
        /** A rejected command never applies. */
        REJECTED_NEVER_APPLIES,
        /** A read sees a state that existed, and is as fresh as it asked to be. */
        FRESH_READS,
        /** Every future ends by its deadline, in one of the three ways. */
        FUTURES_END,
        /** At most one member is master at an instant, and tokens grow. */
        ONE_MASTER,
        /** No replica halts and no node stops, but for a fault that calls for it. */
        NO_HALT,
        /** A backup holds all that was acknowledged before it began, and restores. */
        WHOLE_BACKUPS,
        /** A group's voters are never fewer than the list of members shows, and a refused change has no effect. */
        TRUE_MEMBERS,
        /** A placed group keeps its full number of voters, and ends with just so many replicas, where they belong. */
        PLACEMENT,
        /** A replica that goes astray stops, and no healthy one is accused. */
        ASTRAY_STOPS,
        /** The format level rises only when asked and when every member can follow, and never falls. */
        LEVELS,
        /** A group's time never goes back, and one wrong clock does not carry it ahead. */
        TRUE_TIME,
        /** A timer fires once, in order, not early, and not after it was cancelled. */
        TIMERS,
        /** A subscriber gets every event in order, or is told that it cannot. */
        EVENTS,
        /** A machine's version rises only to one that every member has, and no command that needs more applies. */
        VERSIONS,
        /** No vote, promise or acknowledgement leaves a member before its record is synced. */
        SYNCED_FIRST,
        /** A member remembers its votes and promises, and goes back on none. */
        KEPT_WORD,
        /** A proposal is one that the protocol allows, given what a quorum has stored. */
        SAFE_PROPOSALS,
        /** A decision or a leadership rests on a quorum of durable votes. */
        REAL_QUORUMS,
        /** Once the faults are over, service returns and replicas converge. */
        PROGRESS
    }

    private final Promise promise;

    public Violation(Promise promise, String what) {
        super(promise + ": " + what);
        this.promise = promise;
    }

    public Promise promise() {
        return promise;
    }
}
