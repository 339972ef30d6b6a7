package io.hedgerow.internal.shared;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/**
 * The time of day by the median of the members' clocks. Each clock is known as an <i>offset</i>: what it shows, less this
 * member's monotonic clock. It is updated on the node's loop, and any thread may read it.
 */
public final class ClusterClock {
    /** In place of a time or an offset. */
    public static final long UNKNOWN = Long.MIN_VALUE;

    /** Clocks that are this close agree. A reading that took longer to arrive is not used. */
    public static final long TOLERANCE_MICROS = TimeUnit.SECONDS.toMicros(5);

    private volatile boolean disputed;
    private volatile long median = UNKNOWN;
    /** This member's own offset, while it hears no other clock. */
    private volatile long lone = UNKNOWN;

    public static long offsetOf(long timeOfDayMicros, long nanoTime) {
        return timeOfDayMicros - TimeUnit.NANOSECONDS.toMicros(nanoTime);
    }

    /**
     * Takes the offsets of the clocks that can be heard now. Of two in the middle the earlier counts: a group's time never
     * goes back, so a step too far ahead would fire its timers early and then stop its time for as long.
     */
    public void update(long own, long[] others) {
        if (others.length > 0) {
            long[] all = Arrays.copyOf(others, others.length + 1);
            all[others.length] = own;
            Arrays.sort(all);
            // Set first and cleared last, so that no reader takes an early time for an agreed one.
            boolean disagree = others.length == 1 && all[1] - all[0] > TOLERANCE_MICROS;
            if (disagree) disputed = true;
            median = all[others.length / 2];
            disputed = disagree;
        }
        lone = others.length == 0 ? own : UNKNOWN;
    }

    /** Whether only two clocks were last heard, and disagreed. Nobody knows then which is right. */
    public boolean isDisputed(boolean decidesAlone) {
        return disputed && !(decidesAlone && lone != UNKNOWN);
    }

    /**
     * The microseconds since 1970, or {@link #UNKNOWN}. A member that hears nobody goes on from the last median.
     *
     * @param decidesAlone whether this member is the only voter, so that there may be no other clock to wait for
     */
    public long micros(long nanoTime, boolean decidesAlone) {
        long own = lone;
        long offset = decidesAlone && own != UNKNOWN ? own : median;
        return offset == UNKNOWN ? UNKNOWN : offset + TimeUnit.NANOSECONDS.toMicros(nanoTime);
    }
}
