package io.hedgerow.internal.group.apply;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one replica's state machines have said at some positions, in ascending order. Replicas cut the history into the
 * same batches and thin their marks by the same rule, so any two have marks in common.
 *
 * @param version those of the machines, together; marks of different versions say nothing about each other
 * @param position how far the replica has applied, which is beyond the marks only if it has none
 */
public record Marks(int version, long position, List<Mark> list) {
    /**
     * The end of one batch.
     *
     * @param rank the batch crosses a multiple of two to this power, and of no higher one
     * @param replies the sum of a hash of each reply. Replicas may have begun adding at different positions, so it is the
     *     growth between two marks that they compare.
     * @param digest of the state, or {@link #NO_DIGEST}. It is odd if every machine had a part in it.
     */
    record Mark(long position, int rank, long replies, long digest) {
        static final long NO_DIGEST = 0;

        static Mark read(Decoder in) {
            return new Mark(in.varint(), in.u8(), in.i64(), in.i64());
        }

        void write(Encoder out) {
            out.varint(position).u8(rank).i64(replies).i64(digest);
        }
    }

    /** The positions after {@code from} and up to {@code through}, over which two replicas are known to agree. */
    public record Span(long from, long through) {
        public boolean covers(Difference difference) {
            return from <= difference.after() && through >= difference.by();
        }
    }

    /** How far two replicas agree, if at all, and where they part, if they do. */
    public record Comparison(
            @Nullable Span agreed, @Nullable Difference difference) {}

    public static Marks read(Decoder in) {
        return new Marks(in.i32(), in.varint(), in.list(Mark::read));
    }

    public void write(Encoder out) {
        out.i32(version).varint(position).list(list, Mark::write);
    }

    public Comparison compare(Marks other) {
        Span agreed = null;
        long offset = 0;
        int next = version == other.version ? 0 : other.list.size();
        for (Mark mine : list) {
            while (next < other.list.size() && other.list.get(next).position < mine.position) next++;
            if (next == other.list.size()) break;
            Mark theirs = other.list.get(next);
            if (theirs.position != mine.position) continue;

            if (agreed == null) offset = theirs.replies - mine.replies;
            boolean repliesDiffer = theirs.replies - mine.replies != offset;
            boolean digested = mine.digest != Mark.NO_DIGEST && theirs.digest != Mark.NO_DIGEST;
            if (repliesDiffer || (digested && mine.digest != theirs.digest)) {
                long after = agreed == null ? 0 : agreed.through;
                return new Comparison(agreed, new Difference(after, mine.position, repliesDiffer));
            }
            // Equal states make up for any replies that one of the two did not see.
            boolean sameState = digested && (mine.digest & 1) == 1;
            agreed = new Span(sameState ? 0 : agreed == null ? mine.position : agreed.from, mine.position);
        }
        return new Comparison(agreed, null);
    }
}
