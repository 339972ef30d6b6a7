package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the log says of the instances in it. Voters drop an instance once it is logged, and yet must go on reporting
 * conflicts with it, so this keeps the highest logged number of each row for every kind of conflict.
 *
 * <p>The log grows by <em>segments</em>, each of which holds all that its instances cover. The <em>remainder</em> is
 * the part of the latest segment that is not logged yet.
 */
final class LoggedInstances implements Agreed {
    private final Voters voters;
    private final long firstSlot;
    private final long[] logged;
    private final long[] segmentEnd;
    private final long[] lastNoOp;
    private final long[] lastProposal;
    private final long[] lastOnAll;
    private final BucketTable[] lastOnBucket;
    private final Deque<Integer> remainder = new ArrayDeque<>(0);
    private long nominee;
    private @Nullable SlotNote latest;

    LoggedInstances(Voters voters, long firstSlot) {
        this.voters = voters;
        this.firstSlot = firstSlot;
        int rows = voters.members().size();
        logged = new long[rows];
        segmentEnd = new long[rows];
        lastNoOp = new long[rows];
        lastProposal = new long[rows];
        lastOnAll = new long[rows];
        lastOnBucket = new BucketTable[rows];
        Arrays.setAll(lastOnBucket, row -> new BucketTable());
    }

    static LoggedInstances read(Decoder in) {
        LoggedInstances read = new LoggedInstances(Voters.read(in), in.varint());
        read.nominee = in.i64();
        for (int row = 0; row < read.logged.length; row++) {
            read.lastNoOp[row] = InstanceId.readNumber(in);
            read.lastProposal[row] = InstanceId.readNumber(in);
            read.lastOnAll[row] = InstanceId.readNumber(in);
            read.lastOnBucket[row].read(in);
            read.logged[row] = Math.max(read.lastNoOp[row], read.lastProposal[row]);
            read.segmentEnd[row] = read.logged[row];
        }
        read.expect(in.list(Decoder::u8));
        return read;
    }

    @Override
    public void write(Encoder out) {
        voters.write(out);
        out.varint(firstSlot).i64(nominee);
        for (int row = 0; row < logged.length; row++) {
            out.varint(lastNoOp[row]).varint(lastProposal[row]).varint(lastOnAll[row]);
            lastOnBucket[row].write(out);
        }
        out.list(remainder, (row, into) -> into.u8(row));
    }

    @Override
    public void fold(long slot, Value value) {
        SlotNote note = SlotNote.of(value);
        int row = note.id().row();
        long number = note.id().number();
        boolean beginsSegment = remainder.isEmpty();
        boolean inTurn = beginsSegment ? row < logged.length : remainder.remove() == row;
        if (!inTurn || number != logged[row] + 1 || slot != slotAfter(logged)) {
            throw new InvariantViolation("an instance is logged out of turn", slot, note.id());
        }
        logged[row] = number;
        if (beginsSegment) {
            segmentEnd[row] = number;
            expect(note.rest());
        }
        if (note.nominee() != Host.NOBODY) nominee = note.nominee();
        index(row, number, note.footprint());
        latest = note;
    }

    @Override
    public Voters voters() {
        return voters;
    }

    @Override
    public boolean ordersOnlyConflicts() {
        return true;
    }

    long nominee() {
        return nominee;
    }

    /** The note that was folded last, so that a core need not decode it again. */
    SlotNote latest() {
        return Objects.requireNonNull(latest);
    }

    long through(int row) {
        return logged[row];
    }

    RowVector vector() {
        return RowVector.of(logged);
    }

    boolean contains(InstanceId id) {
        return id.number() <= logged[id.row()];
    }

    boolean containsAll(RowVector vector) {
        return vector.isWithin(logged);
    }

    /** What is logged, with the remainder. */
    RowVector segmentEnd() {
        return RowVector.of(segmentEnd);
    }

    boolean isInRemainder(InstanceId id) {
        return !contains(id) && id.number() <= segmentEnd[id.row()];
    }

    /** The remainder, in the order of its slots. */
    List<InstanceId> remainder() {
        long[] last = logged.clone();
        List<InstanceId> ids = new ArrayList<>(remainder.size());
        for (int row : remainder) ids.add(new InstanceId(row, ++last[row]));
        return ids;
    }

    /** The first free slot once these instances are logged: each takes one, and no slot is empty. */
    long slotAfter(long[] vector) {
        long slot = firstSlot;
        for (long number : vector) slot += number;
        return slot;
    }

    long lastNoOp(int row) {
        return lastNoOp[row];
    }

    /** The highest logged instance of a row that is no no-op and conflicts with the footprint, or 0. */
    long lastConflict(int row, Buckets footprint) {
        if (footprint.isAll()) return lastProposal[row];
        long last = lastOnAll[row];
        for (int index = 0; index < footprint.size(); index++) {
            last = Math.max(last, lastOnBucket[row].get(footprint.get(index)));
        }
        return last;
    }

    private void expect(List<Integer> rows) {
        for (int row : rows) {
            if (row >= logged.length) throw new MalformedException("a segment names row " + row);
            remainder.add(row);
            segmentEnd[row]++;
        }
    }

    private void index(int row, long number, @Nullable Buckets footprint) {
        if (footprint == null) {
            lastNoOp[row] = number;
            return;
        }
        lastProposal[row] = number;
        for (int index = 0; index < footprint.size(); index++) lastOnBucket[row].put(footprint.get(index), number);
        if (footprint.isAll()) {
            lastOnAll[row] = number;
            lastOnBucket[row].clear(); // this instance is a higher conflict for every bucket
        }
    }
}
