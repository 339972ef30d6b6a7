package io.hedgerow.internal.shared;

import java.util.concurrent.TimeUnit;

/**
 * Counts the groups that are busy on one loop, so that they can space out their upkeep. A few reminders and comparisons
 * a second cost one group nothing, but for a thousand they would outweigh the commands. It belongs to the loop.
 */
public final class Crowd {
    private static final long ROUND_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int GROUPS_AT_FULL_PACE = 16;
    private static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(3);

    private long round;
    private int present;
    private int presentBefore;

    /**
     * Notes that a group is at work, and returns the round in which it was counted.
     *
     * @param countedIn what this returned for the group before
     */
    public long count(long countedIn, long now) {
        long current = now / ROUND_NANOS;
        if (current != round) {
            presentBefore = current == round + 1 ? present : 0;
            present = 0;
            round = current;
        }
        if (countedIn != round) present++;
        return round;
    }

    /** Whether more are at work than one group and the directory. */
    public boolean hasSeveral() {
        return Math.max(present, presentBefore) > 2;
    }

    public boolean isLarge() {
        return Math.max(present, presentBefore) > GROUPS_AT_FULL_PACE;
    }

    /** How long to wait between two rounds of some upkeep, in place of its usual period. */
    public long stretch(long periodNanos) {
        long stretched = periodNanos * Math.max(present, presentBefore) / GROUPS_AT_FULL_PACE;
        return Math.max(periodNanos, Math.min(stretched, LONGEST_NANOS));
    }
}
