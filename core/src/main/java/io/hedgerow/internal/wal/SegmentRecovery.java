package io.hedgerow.internal.wal;

import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.spi.LogStore.Visitor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the log at start-up, and decides what each flaw means.
 *
 * <p>A record is <i>known synced</i> if a later segment exists, or if the newest segment's file header or any record
 * header in it says so. One that a crash cannot have left as it is counts as synced too; see {@link TornWriteCheck}.
 *
 * <pre>
 * Found                                            Known synced   Meaning   Action
 * intact record                                    yes            -         report it
 * intact record, with no flaw since the last sync  no             -         report, rewrite and sync it
 * intact header, bad payload                       yes            damage    report "damaged", go on
 * bad or absent header                             yes            damage    report "lost", go on at the next header
 * either of those                                  no             torn      drop it and all after it
 * a segment missing: oldest, middle or newest      -              damage    report "lost"
 * the newest segment shorter than allocated        -              damage    keep what remains, report "lost"
 * bad file header, and some record header intact   -              harmless  rewrite it if it is the newest
 * bad file header on a newest with no record       -              damage    report "lost"
 * a segment below the span, or a spare             -              leftover  delete it
 * an unknown format or name                        -              foreign   refuse, with nothing changed
 * </pre>
 *
 * <p>A header with an impossible length or number is a bad one, whatever its checksum.
 *
 * <p>Damage is left as it is, so every later recovery reports it again until it is discarded. An intact record header
 * is never overwritten: if a dropped tail holds one, the segment is closed there and the log goes on in a new one.
 */
final class SegmentRecovery {
    /**
     * Where the log goes on.
     *
     * @param segment null if the next record needs a new one
     */
    record Tail(long next, @Nullable Segment segment, int offset) {}

    private static final Logger LOG = LoggerFactory.getLogger(SegmentRecovery.class);
    /** More records than any segment holds: skipping this many avoids reusing the number of a lost one. */
    private static final long SKIP = 1L << 32;

    private static final int REWRITE_BYTES = 64 << 10;

    private final SegmentSet files;
    private final Visitor visitor;
    private final String directory;
    /** The number after the last record reported. */
    private long next;
    /** The offset after that record. */
    private int offset;

    SegmentRecovery(SegmentSet files, Visitor visitor, String directory) {
        this.files = files;
        this.visitor = visitor;
        this.directory = directory;
    }

    Tail run() throws IOException {
        files.load();
        files.settle();
        next = Math.max(1, files.oldest());
        for (Segment segment : files.segments().values()) {
            skipTo(segment.first, "in a missing or damaged file before " + segment);
            if (segment.first == files.newest()) return readNewest(segment);
            long following = Objects.requireNonNullElse(files.segments().higherKey(segment.first), files.newest());
            read(segment, segment.size, Math.min(following, segment.droppedFrom()), Long.MAX_VALUE);
        }
        if (files.newest() == 0) return new Tail(next, null, 0);
        return loseTail("the newest file of the log, " + directory + Segment.digits(files.newest()) + "-*, is missing");
    }

    private Tail readNewest(Segment segment) throws IOException {
        long syncedBefore = Math.max(segment.first, segment.header == null ? 0 : segment.header.syncedBefore());
        int written = FileHeader.BYTES;
        long afterLast = segment.first;
        SegmentReader survey = new SegmentReader(segment, segment.size);
        for (RecordHeader header = survey.next(); header != null; header = survey.next()) {
            syncedBefore = Math.max(syncedBefore, header.syncedBefore());
            written = header.end();
            afterLast = Math.max(afterLast, header.number() + 1);
        }

        // What was cut off may have said that all the rest was synced.
        read(segment, written, segment.droppedFrom(), segment.isTruncated() ? Long.MAX_VALUE : syncedBefore);
        long rewritten = syncedBefore;
        if (next >= syncedBefore
                && next < segment.droppedFrom()
                && new TornWriteCheck(segment, offset, next).isDamage()) {
            syncedBefore = Math.max(afterLast, next + 1);
            readOn(segment, written, segment.droppedFrom(), syncedBefore);
        }
        rewriteFrom(segment, rewritten);
        if (segment.isTruncated()) return loseTail(segment + " has been cut short, to " + segment.size + " bytes");
        if (segment.header == null && written == FileHeader.BYTES) return loseTail(segment + " has been overwritten");

        boolean closed = offset < written || next < syncedBefore || segment.droppedFrom() != Long.MAX_VALUE;
        skipTo(syncedBefore, "at the end of " + segment);
        if (offset < written) LOG.info("Dropped a half-written tail, from {}", segment.describe(next, offset));
        new FileHeader(segment.size, next, closed).write(segment.file);
        segment.file.sync();
        return new Tail(next, closed || next == segment.first ? null : segment, offset);
    }

    /** Reports the records below {@code endNumber}, and stops at the first flaw that is not known synced. */
    private void read(Segment segment, int endOffset, long endNumber, long syncedBefore) throws IOException {
        offset = FileHeader.BYTES;
        readOn(segment, endOffset, endNumber, syncedBefore);
    }

    private void readOn(Segment segment, int endOffset, long endNumber, long syncedBefore) throws IOException {
        SegmentReader reader = new SegmentReader(segment, endOffset);
        while (next < endNumber) {
            RecordHeader header = reader.next();
            if (header == null || header.number() >= endNumber) return;
            long number = header.number();
            if (number < next) continue;
            if (number > Math.max(next, syncedBefore)) return;
            ByteBuffer payload = reader.payload(header);
            if (payload == null && number >= syncedBefore) return;

            if (number > next) skipTo(number, "from byte " + offset + " of " + segment);
            segment.index(number, header.offset());
            report(segment, header, payload);
            next = number + 1;
            offset = header.end();
        }
    }

    private void report(Segment segment, RecordHeader header, @Nullable ByteBuffer payload) throws IOException {
        long number = header.number();
        try {
            if (payload != null) visitor.record(number, header.group(), header.tag(), payload);
            else visitor.damaged(number, header.group(), header.tag(), segment.describe(number, header.offset()));
        } catch (MalformedException e) {
            throw new IOException(
                    segment.describe(number, header.offset()) + " is not one that this release writes: "
                            + e.getMessage(),
                    e);
        }
    }

    /** After a failed sync Linux keeps the pages in its cache, marked clean: only writing them again saves them. */
    private void rewriteFrom(Segment segment, long number) throws IOException {
        int start = segment.offsetOf(number);
        if (start == 0) return;
        int end = Math.min(offset, segment.size);
        ByteBuffer chunk = ByteBuffer.allocate(Math.min(REWRITE_BYTES, end - start));
        for (int at = start; at < end; at += chunk.capacity()) {
            segment.file.read(chunk.clear().limit(Math.min(chunk.capacity(), end - at)), at);
            segment.file.write(chunk.flip(), at);
        }
        segment.file.sync();
    }

    private void skipTo(long number, String where) {
        if (number <= next) return;
        visitor.lost("records " + next + " to " + (number - 1) + ", " + where);
        next = number;
    }

    private Tail loseTail(String why) {
        visitor.lost("records from " + next + " on: " + why);
        return new Tail(files.newest() + SKIP, null, 0);
    }
}
