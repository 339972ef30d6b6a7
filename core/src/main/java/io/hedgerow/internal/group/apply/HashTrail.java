package io.hedgerow.internal.group.apply;

import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.group.apply.Marks.Mark;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The {@link Marks} that a replica leaves as it applies. Older ones are thinned out, so that their number grows with the
 * logarithm of the position; those that others have yet to confirm are thinned less, so that a difference can be placed.
 *
 * <p>The trail travels in a snapshot's last section, which release 1.0.0 neither reads nor writes. Where replies are
 * missing, for that reason or since a machine's own disk had their commands, the trail begins afresh.
 *
 * <p>The apply thread writes it, and the loop reads it.
 */
public final class HashTrail {
    /** A mark is kept until the position has grown by this many times two to its rank. */
    private static final int UNCONFIRMED_DENSITY = 128;

    private static final int CONFIRMED_DENSITY = 2;
    private static final int FEWEST_TO_THIN = 64;
    private static final int HIGHEST_RANK = 62;
    private static final int FORMAT = 1;

    private final CRC32C crc = new CRC32C();
    private final List<Mark> marks = new ArrayList<>(2);
    private int thinAt = FEWEST_TO_THIN;
    private int version;
    private long position;
    private long replies;
    private long blindThrough;
    private volatile long confirmed = Long.MAX_VALUE;
    private volatile Choice choice = Choice.NONE;

    /** Scatters the bits of a number, and maps no two to the same. */
    static long mix(long value) {
        long mixed = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L;
        return mixed ^ (mixed >>> 32);
    }

    /** Begins at position 0, for machines whose own disks hold the commands up to {@code durablePosition}. */
    synchronized void open(int machinesVersion, long durablePosition) {
        version = machinesVersion;
        blindThrough = durablePosition;
        beginAt(0, Mark.NO_DIGEST);
    }

    long hash(byte[] reply) {
        if (reply.length == 0) return 1L << Integer.SIZE; // as below, and common enough to save the call
        crc.reset();
        crc.update(reply, 0, reply.length);
        return ((reply.length + 1L) << Integer.SIZE) | crc.getValue();
    }

    void replied(long replyPosition, long hash) {
        replies += mix(hash + replyPosition * 0xD6E8FEB86659FD93L);
    }

    /** Whether the machines' states are all those of this position, and none is ahead of it. */
    boolean sees(long statePosition) {
        return statePosition >= blindThrough;
    }

    /** Notes the end of a batch. */
    synchronized void mark(long end, long digest) {
        if (end == position) return;
        if (marks.isEmpty()) {
            beginAt(end, digest);
            return;
        }
        marks.add(new Mark(end, Long.SIZE - 1 - Long.numberOfLeadingZeros(position ^ end), replies, digest));
        position = end;
        if (marks.size() >= thinAt) thin();
    }

    public synchronized Marks marks() {
        thin();
        return new Marks(version, position, List.copyOf(marks));
    }

    /** Notes how far all the replicas that are being compared with this one have agreed with it. */
    public void confirm(long through) {
        confirmed = through;
    }

    /** The choice that this state goes back to. */
    public Choice choice() {
        return choice;
    }

    public long generation() {
        return choice.generation();
    }

    public void enter(Choice next) {
        choice = next;
    }

    Snapshot freeze() {
        Encoder out = new Encoder().u8(FORMAT);
        choice.write(out);
        marks().write(out);
        return stream -> stream.write(out.array(), 0, out.size());
    }

    /** Takes over a snapshot's trail, if it has one, and returns whether its state goes back to an operator's choice. */
    synchronized boolean restore(SnapshotFile file, int section, long snapshotPosition) throws IOException {
        beginAt(snapshotPosition, Mark.NO_DIGEST);
        choice = Choice.NONE;
        if (section >= file.sections()) return false;
        Decoder in = new Decoder(file.section(section).readAllBytes());
        if (in.u8() != FORMAT) return false;
        choice = Choice.read(in);
        Marks saved = Marks.read(in);
        if (sees(position)
                && saved.version() == version
                && saved.position() == position
                && !saved.list().isEmpty()) {
            marks.clear();
            marks.addAll(saved.list());
            replies = marks.get(marks.size() - 1).replies();
        }
        return generation() != 0;
    }

    /** Gives the last mark the digest of the state as it was restored, which shows up a snapshot that left some out. */
    synchronized void restored(long digest) {
        if (marks.isEmpty()) return;
        Mark last = marks.remove(marks.size() - 1);
        marks.add(new Mark(last.position(), last.rank(), last.replies(), digest));
    }

    private void beginAt(long start, long digest) {
        marks.clear();
        position = start;
        if (sees(start)) marks.add(new Mark(start, HIGHEST_RANK, replies, digest));
    }

    private void thin() {
        long through = confirmed;
        marks.removeIf(mark -> {
            int density = mark.position() > through ? UNCONFIRMED_DENSITY : CONFIRMED_DENSITY;
            return mark.position() != through && (position - mark.position()) >>> mark.rank() >= density;
        });
        thinAt = Math.max(FEWEST_TO_THIN, 2 * marks.size());
    }
}
