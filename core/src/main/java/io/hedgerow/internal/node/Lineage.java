package io.hedgerow.internal.node;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * What a directory knows of its own past, by which a member notices that it was put back from a copy. Such a member has
 * forgotten its votes since, and voting again could undo a write that it helped to acknowledge.
 *
 * @param run this start of the member, as in a {@link Mark}
 * @param anchor the {@linkplain io.hedgerow.internal.env.Disk#identityOf identity} of a file that this run created, or 0
 * @param found where the directory ended when it was last opened without doubt
 * @param clearedAt the count of starts when a doubt was last cleared. What earlier runs did no longer matters.
 */
record Lineage(long run, long anchor, Doubt doubt, Mark found, long clearedAt) {
    /** A doubted member skips at least this many starts, so that it outranks the original of which it may be a clone. */
    private static final long LEAP = 1 << 12;

    enum Doubt {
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
        return new Lineage(starts << Integer.SIZE, 0, Doubt.NONE, Mark.NONE, 0);
    }

    static Lineage read(Decoder in) {
        return new Lineage(in.i64(), in.i64(), in.choice(Doubt.ALL), Mark.read(in), in.varint());
    }

    void write(Encoder out) {
        found.write(out.i64(run).i64(anchor).u8(Doubt.ALL.indexOf(doubt)));
        out.varint(clearedAt);
    }

    long starts() {
        return run >>> Integer.SIZE;
    }

    boolean isKnown() {
        return anchor != 0;
    }

    boolean isDoubted() {
        return doubt != Doubt.NONE;
    }

    /** The lineage of the next run, which finds the log ending at this record. It has no anchor yet. */
    Lineage restarted(long lastRecord, boolean copied, RandomGenerator random) {
        long starts = starts() + (copied ? leap(random) : 1);
        Doubt next = copied && !isDoubted() ? Doubt.COPIED : doubt;
        return new Lineage(runOf(starts, random), 0, next, isDoubted() ? found : new Mark(run, lastRecord), clearedAt);
    }

    Lineage anchoredAt(long file) {
        return new Lineage(run, file, doubt, found, clearedAt);
    }

    /** Whether what a peer remembers of this member proves that the directory has gone back. */
    boolean isContradictedBy(Mark remembered) {
        return remembered.run() != run && remembered.starts() >= clearedAt && remembered.isPast(found);
    }

    private static long leap(RandomGenerator random) {
        return LEAP + random.nextLong(LEAP);
    }

    /** The low half leaves room to count the incarnations of the run's replicas. */
    private static long runOf(long starts, RandomGenerator random) {
        return (starts << Integer.SIZE) + random.nextInt(1 << 30);
    }
}
