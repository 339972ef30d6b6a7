package io.hedgerow.internal.wal;

import io.hedgerow.files.FileErrors;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Checksums;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The log as a row of preallocated files. A group commit costs one write and one sync.
 *
 * <p>Two rules let {@link SegmentRecovery} tell a torn tail from damage: a segment is synced to its end before the next one
 * appears, and every record, like the note made on going idle, says how far the log was synced before it.
 *
 * <p>After recovery it belongs to the log's writer, but any thread may {@link #read}.
 */
public final class SegmentedLog implements LogStore {
    /** The size that segments grow to, unless there is a reason to choose another. */
    public static final int DEFAULT_SEGMENT_BYTES = 64 << 20;

    private static final int MIN_SEGMENT_BYTES = 1 << 10;
    private static final int MAX_SEGMENT_BYTES = 1 << 30;
    private static final int MAX_BUFFER_BYTES = 1 << 20;
    private static final int PREPARE_AFTER_BYTES = 512 << 10;
    private static final byte[] PADDING = new byte[RecordHeader.ALIGNMENT];

    private final String description;
    private final SegmentSet files;
    private final SpareFiles spares;
    private final long secret;

    private @Nullable Segment active;
    /** What has been appended but not written. It belongs at the offset {@code written}. */
    private ByteBuffer buffer = ByteBuffer.allocate(MIN_SEGMENT_BYTES);

    private int written;
    private long next;
    private long syncedBefore;
    private long notedBefore;
    private boolean spareRequested;
    private boolean usable;

    /**
     * Opens nothing until {@link #recover}. Spare files are made and old ones deleted on {@code background}.
     *
     * @param secret a random number; whoever knows it can forge a record header
     */
    public SegmentedLog(Disk disk, int segmentBytes, Executor background, long secret) {
        if (segmentBytes < MIN_SEGMENT_BYTES || segmentBytes > MAX_SEGMENT_BYTES) {
            throw new IllegalArgumentException("a segment must hold from 1 KiB to 1 GiB, not " + segmentBytes);
        }
        description = disk.describe("log-");
        files = new SegmentSet(disk);
        spares = new SpareFiles(disk, segmentBytes, background);
        this.secret = secret;
    }

    @Override
    public long recover(Visitor visitor) throws IOException {
        SegmentRecovery.Tail tail = new SegmentRecovery(files, visitor, description).run();
        active = tail.segment();
        written = tail.offset();
        next = tail.next();
        syncedBefore = next;
        notedBefore = next;
        usable = true;
        return next;
    }

    @Override
    public void append(long group, long tag, byte[] payload) throws IOException {
        if (payload.length > RecordHeader.MAX_PAYLOAD_BYTES) {
            throw new IllegalArgumentException("a record of " + payload.length + " bytes is over the limit of 64 MiB");
        }
        requireUsable();
        int space = RecordHeader.space(payload.length);
        Segment segment = active;
        if (segment == null || space > segment.size - written - buffer.position()) segment = startSegment(space);

        int offset = written + buffer.position();
        int checksum = Checksums.crc32c(payload, 0, payload.length);
        makeRoom(Math.min(space + Long.BYTES, Math.max(space, MAX_BUFFER_BYTES)));
        new RecordHeader(offset, checksum, next, syncedBefore, payload.length, group, tag).put(buffer, segment.salt);
        if (space > MAX_BUFFER_BYTES) {
            flush();
            write(segment, ByteBuffer.wrap(payload));
        } else {
            buffer.put(payload);
        }
        buffer.put(PADDING, 0, space - RecordHeader.BYTES - payload.length);
        segment.index(next++, offset);

        if (!spareRequested && offset + space > Math.min(segment.size / 2, PREPARE_AFTER_BYTES)) {
            spareRequested = true;
            spares.prepare();
        }
    }

    @Override
    public void sync() throws IOException {
        flush();
        if (active == null || syncedBefore == next) return;
        try {
            active.file.sync();
        } catch (IOException e) {
            throw fail("sync " + active, e);
        }
        syncedBefore = next;
    }

    @Override
    public void idle() throws IOException {
        requireUsable();
        if (active == null || notedBefore == syncedBefore) return;
        try {
            new FileHeader(active.size, syncedBefore, false).write(active.file);
            active.file.sync();
        } catch (IOException e) {
            throw fail("sync " + active, e);
        }
        notedBefore = syncedBefore;
    }

    @Override
    public byte[] read(long number) throws IOException {
        Map.Entry<Long, Segment> holder = files.segments().floorEntry(number);
        if (holder == null) throw new IOException("record " + number + " is no longer in " + description + "*");
        return holder.getValue().read(number);
    }

    @Override
    public long nextDiscardPoint() {
        if (files.segments().isEmpty()) return 0;
        return Objects.requireNonNullElse(
                files.segments().higherKey(files.segments().firstKey()), 0L);
    }

    @Override
    public void discardBefore(long number) throws IOException {
        requireUsable();
        try {
            for (Segment segment : files.removeBefore(number)) spares.reclaim(segment);
        } catch (IOException e) {
            throw fail("discard from " + description + "*", e);
        }
    }

    /** Leaves out the spare files, of which there are at most three, since discarding does not shrink them. */
    @Override
    public long sizeBytes() {
        return files.bytes();
    }

    /** Notes how far the log is synced, and syncs no more of it. */
    @Override
    public void close() throws IOException {
        spares.close();
        try (files) {
            if (usable) idle();
        } finally {
            usable = false;
        }
    }

    private Segment startSegment(int recordSpace) throws IOException {
        sync();
        String spare = spares.take(FileHeader.BYTES + recordSpace);
        try {
            active = files.add(spare, next, new SplittableRandom(secret + next).nextLong() | 1);
        } catch (IOException e) {
            throw fail("add a file to " + description + "*", e);
        }
        written = FileHeader.BYTES;
        spareRequested = false;
        return active;
    }

    private void makeRoom(int space) throws IOException {
        if (space <= buffer.remaining()) return;
        if (buffer.position() + space > MAX_BUFFER_BYTES) flush();
        if (space > buffer.remaining() && space <= MAX_BUFFER_BYTES) {
            buffer = ByteBuffer.allocate(Math.min(MAX_BUFFER_BYTES, 2 * (buffer.position() + space)))
                    .put(buffer.flip());
        }
    }

    private void flush() throws IOException {
        requireUsable();
        if (active == null || buffer.position() == 0) return;
        int end = written + buffer.position();
        if (active.hasRoomForEndMark(end) && buffer.remaining() >= Long.BYTES) buffer.putLong(active.endMark(end));
        write(active, buffer.flip());
        written = end;
        buffer.clear();
    }

    private void write(Segment segment, ByteBuffer bytes) throws IOException {
        int length = bytes.remaining();
        // Recovery trusts the size in the file's header, and a file that grew could find the disk full in mid-record.
        if (written < FileHeader.BYTES || length > segment.size - written)
            throw new InvariantViolation("a write falls outside its segment", segment, written, length);
        try {
            segment.file.write(bytes, written);
        } catch (IOException e) {
            throw fail("write " + segment, e);
        }
        written += length;
    }

    /** What reached the disk is now unknown, so even a full disk is reported as a failure that cannot be retried. */
    private IOException fail(String action, IOException cause) {
        usable = false;
        return new IOException("cannot " + action + ": " + FileErrors.describe(cause), cause);
    }

    private void requireUsable() throws IOException {
        if (!usable) throw new IOException(description + "* has failed, is closed or has not been recovered");
    }
}
