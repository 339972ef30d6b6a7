package io.hedgerow.internal.wal;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Walks the intact record headers of a segment, searching onward wherever one is damaged or missing. */
final class SegmentReader {
    private static final int WINDOW_BYTES = 256 << 10;

    private final Segment segment;
    private final int end;
    private final ByteBuffer window;
    private int windowStart;
    private int offset = FileHeader.BYTES;

    /** Reads no further than the offset {@code end}. */
    SegmentReader(Segment segment, int end) {
        this.segment = segment;
        this.end = Math.min(end, segment.size);
        window = ByteBuffer.allocate(Math.min(WINDOW_BYTES, this.end)).limit(0);
    }

    /** Returns null when there are no more. */
    @Nullable
    RecordHeader next() throws IOException {
        for (; offset <= end - RecordHeader.BYTES; offset += RecordHeader.ALIGNMENT) {
            RecordHeader header = RecordHeader.parse(window, load(offset, RecordHeader.BYTES), segment.salt, offset);
            if (header != null && header.isPossible(segment.first)) {
                offset = header.end();
                return header;
            }
        }
        return null;
    }

    /** The payload, valid until the next call; or null if it is not intact. */
    @Nullable
    ByteBuffer payload(RecordHeader header) throws IOException {
        int start = header.offset() + RecordHeader.BYTES;
        if (header.length() > end - start) return null;
        ByteBuffer payload;
        if (header.length() <= window.capacity()) {
            payload = window.slice(load(start, header.length()), header.length());
        } else {
            payload = ByteBuffer.allocate(header.length());
            segment.file.read(payload, start);
            payload.flip();
        }
        return header.matches(payload) ? payload : null;
    }

    /** Brings a range of the file into the window, and says where in the window it starts. */
    private int load(int start, int length) throws IOException {
        if (start + length > windowStart + window.limit()) {
            windowStart = start;
            segment.file.read(window.clear().limit(Math.min(window.capacity(), end - start)), start);
        }
        return start - windowStart;
    }
}
