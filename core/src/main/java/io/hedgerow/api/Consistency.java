package io.hedgerow.api;

/** How fresh the state that answers a query must be. Every kind works on voters and learners alike. */
public final class Consistency {
    /** Sees every command that completed anywhere before the query began. Costs a round trip to a majority. */
    public static final Consistency LINEARIZABLE = new Consistency("linearizable", 0);

    /** Sees whatever this member has applied, which may be arbitrarily old. Needs no other member. */
    public static final Consistency STALE = new Consistency("stale", 0);

    /**
     * As fresh as {@link #LINEARIZABLE}, and with no round trip on the master of a group {@linkplain
     * GroupOptions#withLeaseReads created for it}. It trusts the members' clocks to run at nearly the same rate.
     */
    public static final Consistency LEASE = new Consistency("lease", 0);

    private final String label;
    private final long position;

    private Consistency(String label, long position) {
        this.label = label;
        this.position = position;
    }

    /** Waits until this member has applied the given position, such as that of the caller's last write. */
    public static Consistency atLeast(long position) {
        if (position < 0) throw new IllegalArgumentException("a position cannot be negative: " + position);
        return new Consistency("at least " + position, position);
    }

    /** The position given to {@link #atLeast}, or 0. */
    public long minimumPosition() {
        return position;
    }

    @Override
    public String toString() {
        return label;
    }
}
