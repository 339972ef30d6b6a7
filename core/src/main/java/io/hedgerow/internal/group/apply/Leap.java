package io.hedgerow.internal.group.apply;

/**
 * How far a restore moves a counter that clients have seen. The old cluster counted on after the backup, as may a cluster
 * that was restored from it before, and a number that comes twice lets a stale client pass for a current one.
 *
 * @param floor where a lower counter goes on from
 * @param step what is added to any other
 */
public record Leap(long floor, long step) {
    private static final long STEP_WITHOUT_CLOCK = 1L << 40;
    private static final long LONGEST_STEP = 100_000_000_000_000_000L;

    /**
     * Nothing is counted every microsecond, so the time since 1970 is beyond all that was counted before. If the clock is
     * behind the backup, a long step must do.
     */
    public static Leap toTime(long micros) {
        return new Leap(micros, STEP_WITHOUT_CLOCK);
    }

    public static Leap by(long step) {
        if (step < 0 || step > LONGEST_STEP)
            throw new IllegalArgumentException("the bump must be from 0 to " + LONGEST_STEP + ", not " + step);
        return new Leap(Long.MIN_VALUE, step);
    }

    public long from(long counter) {
        return floor > counter ? floor : Math.addExact(counter, step);
    }
}
