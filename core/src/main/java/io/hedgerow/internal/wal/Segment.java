package io.hedgerow.internal.wal;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One file of the log, and where its records lie: four bytes of memory for each. Any thread may read. */
final class Segment implements Closeable {
    static final Pattern NAME = Pattern.compile("log-(0\\d{18})-([0-9a-f]{16})");

    /** A crash leaves this many bytes all old or all new. */
    static final int SECTOR = 512;

    /** Enough for a small record with its header, which then costs one system call and not two. */
    private static final int FIRST_READ_BYTES = 256;

    final long first;
    final long salt;
    final DiskFile file;
    final int size;
    /** As it was when the file was opened; null if it was damaged. */
    final @Nullable FileHeader header;

    private final String description;
    /** By number, from {@code first}; zero for a record that was lost. */
    private int[] offsets = new int[16];

    private Segment(long first, long salt, DiskFile file, String description) throws IOException {
        this.first = first;
        this.salt = salt;
        this.file = file;
        this.description = description;
        size = (int) Math.min(file.size(), Integer.MAX_VALUE);
        FileHeader found = FileHeader.read(file, description);
        header = found != null && isPossible(found, first) ? found : null;
    }

    /** Whether a header could belong to a segment with this first number, or to the former life of its file. */
    private static boolean isPossible(FileHeader header, long first) {
        return header.capacity() >= FileHeader.BYTES
                && header.syncedBefore() <= first + RecordHeader.mostWithin(header.capacity());
    }

    static Segment open(Disk disk, long first, long salt) throws IOException {
        String name = name(first, salt);
        DiskFile file = disk.open(name);
        try {
            return new Segment(first, salt, file, disk.describe(name));
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    static String name(long first, long salt) {
        return "log-" + digits(first) + "-" + HexFormat.of().toHexDigits(salt);
    }

    /** Pads a number, so that names sort as their numbers do. */
    static String digits(long number) {
        String digits = Long.toString(number);
        return "0".repeat(19 - digits.length()) + digits;
    }

    String name() {
        return name(first, salt);
    }

    /**
     * What a write leaves after its last record, for the next record to overwrite. It shows that the sector in which the
     * record ends was written, however few of the record's own bytes lie there.
     */
    long endMark(int offset) {
        return ~salt ^ offset;
    }

    /** The mark never takes a sector of its own. */
    boolean hasRoomForEndMark(int offset) {
        return offset % RecordHeader.ALIGNMENT == 0 && offset % SECTOR != 0 && offset <= size - Long.BYTES;
    }

    boolean isTruncated() {
        return size < (header == null ? FileHeader.BYTES : header.capacity());
    }

    /** The number from which a recovery dropped this file's records, if one did. */
    long droppedFrom() {
        // A recycled file keeps the header of its former life, whose numbers are lower.
        if (header == null || !header.closed() || header.syncedBefore() <= first) return Long.MAX_VALUE;
        return header.syncedBefore();
    }

    /** Votes name their batches by record number, so a number with two records could change what was voted for. */
    synchronized void index(long number, int offset) {
        if (number < first || offsetOf(number) != 0)
            throw new InvariantViolation("a record number is out of place or used twice", this, number);
        int slot = Math.toIntExact(number - first);
        if (slot >= offsets.length) offsets = Arrays.copyOf(offsets, slot + slot / 4 + 1);
        offsets[slot] = offset;
    }

    /** Zero if the record is not here. */
    synchronized int offsetOf(long number) {
        return number - first < offsets.length ? offsets[(int) (number - first)] : 0;
    }

    byte[] read(long number) throws IOException {
        int offset = offsetOf(number);
        if (offset == 0) throw new IOException("record " + number + " is not in " + this);
        ByteBuffer bytes = ByteBuffer.allocate(Math.min(FIRST_READ_BYTES, size - offset));
        file.read(bytes, offset);
        RecordHeader found = RecordHeader.parse(bytes, 0, salt, offset);
        if (found != null
                && found.number() == number
                && found.isPossible(first)
                && found.length() <= size - offset - RecordHeader.BYTES) {
            ByteBuffer payload = ByteBuffer.allocate(found.length());
            payload.put(
                    bytes.array(), RecordHeader.BYTES, Math.min(found.length(), bytes.limit() - RecordHeader.BYTES));
            file.read(payload, (long) offset + RecordHeader.BYTES + payload.position());
            if (found.matches(payload.flip())) return payload.array();
        }
        throw new IOException(describe(number, offset) + " is damaged");
    }

    String describe(long number, int offset) {
        return "record " + number + " at byte " + offset + " of " + this;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    @Override
    public String toString() {
        return description;
    }
}
