package io.hedgerow.internal.identity;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * What a directory knows of its own past, by which a member notices that it was put back from a copy. Such a member has
 * forgotten its votes since, and voting again could undo a write that it helped to acknowledge.
 *
 * @param run this start of the member, as in a {@link Mark}
 * @param found where the directory ended when it was last opened without doubt
 * @param clearedAt the count of starts when a doubt was last cleared. What earlier runs did no longer matters.
 */
public record Lineage(long run, Anchor anchor, Doubt doubt, Mark found, long clearedAt) {
    /** A doubted member skips at least this many starts, so that it outranks the original of which it may be a clone. */
    private static final long SKIPPED_STARTS = 1 << 12;

    public enum Doubt {
        NONE,
        /** Its files are copies. They may be current, as after a move to a new disk. */
        COPIED,
        /** Others have seen it further on than it is. */
        BEHIND;

        /** The order that numbers them on disk. */
        private static final List<Doubt> ALL = List.of(values());
    }

    /** Of a directory that is new, or was last opened by a release that only counts its starts. */
    static Lineage unknown(long starts) {
        return new Lineage(starts << Integer.SIZE, Anchor.NONE, Doubt.NONE, Mark.NONE, 0);
    }

    static Lineage read(Decoder in) {
        return new Lineage(in.i64(), new Anchor(in.i64(), in.i64()), in.choice(Doubt.ALL), Mark.read(in), in.varint());
    }

    void write(Encoder out) {
        found.write(out.i64(run).i64(anchor.name()).i64(anchor.identity()).u8(Doubt.ALL.indexOf(doubt)));
        out.varint(clearedAt);
    }

    long starts() {
        return run >>> Integer.SIZE;
    }

    public boolean isKnown() {
        return !anchor.equals(Anchor.NONE);
    }

    public boolean isDoubted() {
        return doubt != Doubt.NONE;
    }

    /** The lineage of the next run, which finds the log ending at this record. */
    public Lineage restarted(long lastRecord, boolean copied, Anchor nextAnchor, RandomGenerator random) {
        long starts = starts() + (copied ? skippedStarts(random) : 1);
        Doubt next = copied && !isDoubted() ? Doubt.COPIED : doubt;
        return new Lineage(
                runOf(starts, random), nextAnchor, next, isDoubted() ? found : new Mark(run, lastRecord), clearedAt);
    }

    /** Whether what a peer remembers of this member proves that the directory has gone back. */
    boolean isContradictedBy(Mark remembered) {
        if (remembered.run() == run || remembered.starts() < clearedAt) return false;
        // A release that only counts its starts leaves no record of the rest of its run.
        boolean sameRun = remembered.run() == found.run() || (int) found.run() == 0;
        return remembered.durable() > found.durable()
                || remembered.starts() > found.starts()
                || (remembered.starts() == found.starts() && !sameRun);
    }

    /** The lineage from now on, once another run of this member is known to have got further. */
    Lineage behind(long otherRun, RandomGenerator random) {
        long starts = Math.max(starts(), otherRun >>> Integer.SIZE) + skippedStarts(random);
        return new Lineage(runOf(starts, random), anchor, Doubt.BEHIND, found, clearedAt);
    }

    Lineage cleared() {
        return new Lineage(run, anchor, Doubt.NONE, found, starts());
    }

    private static long skippedStarts(RandomGenerator random) {
        return SKIPPED_STARTS + random.nextLong(SKIPPED_STARTS);
    }

    /** The low half leaves room to count the incarnations of the run's replicas. */
    private static long runOf(long starts, RandomGenerator random) {
        return (starts << Integer.SIZE) + random.nextInt(1 << 30);
    }
}
