package io.hedgerow.internal.wal;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Supplies files that are already filled and synced, so that syncing a record changes no metadata and writing one
 * cannot find the disk full. They are recycled, or made in the background; the log's writer never waits for that.
 */
final class SpareFiles {
    static final String PREFIX = "log-spare-";

    private static final Logger LOG = LoggerFactory.getLogger(SpareFiles.class);
    private static final int MAX_READY = 2;
    private static final int SHARE_OF_FREE_SPACE = 8;
    /** Sizes start here and grow with use, so that a quiet node takes little space and starts quickly. */
    private static final int FIRST_BYTES = 1 << 20;

    private static final int STEP_BYTES = 4 << 20;
    /** Larger writes leave large pages in the cache, which every later sync would write back whole. */
    private static final ByteBuffer ZEROS = ByteBuffer.allocate(4096);

    private record Spare(String name, int capacity) {}

    private final Disk disk;
    private final int segmentBytes;
    private final Executor background;
    private final Queue<Spare> ready = new ConcurrentLinkedQueue<>();
    private volatile boolean preparing;
    private volatile boolean closed;
    private int lastBytes;
    private long named;

    SpareFiles(Disk disk, int segmentBytes, Executor background) {
        this.disk = disk;
        this.segmentBytes = segmentBytes;
        this.background = background;
        lastBytes = Math.min(segmentBytes, FIRST_BYTES);
    }

    /** Names a file of at least this size. If none is ready, a small one is made now. */
    String take(int bytes) throws IOException {
        Spare spare = ready.peek();
        if (spare != null && spare.capacity >= bytes) return ready.remove().name;
        spare = new Spare(nextName(), Math.max(bytes, Math.min(lastBytes, STEP_BYTES)));
        try {
            fill(spare, 0, spare.capacity);
        } catch (DiskFullException e) {
            disk.delete(spare.name);
            throw e;
        }
        return spare.name;
    }

    /** Starts on a file unless one is ready or under way. */
    void prepare() throws IOException {
        if (preparing || !ready.isEmpty()) return;
        long affordable = Math.max(FIRST_BYTES, disk.space().freeBytes() / SHARE_OF_FREE_SPACE & -FIRST_BYTES);
        preparing = true;
        lastBytes = (int) Math.min(Math.min(segmentBytes, 4L * lastBytes), affordable);
        Spare spare = new Spare(nextName(), lastBytes);
        background.execute(() -> prepareFrom(spare, 0));
    }

    /** Recycles or deletes the file of a segment that the log has given up. */
    void reclaim(Segment segment) throws IOException {
        boolean sound = segment.header != null && segment.header.capacity() == segment.size;
        if (sound && segment.size == segmentBytes && ready.size() < MAX_READY) {
            Spare spare = new Spare(nextName(), segment.size);
            disk.rename(segment.name(), spare.name);
            ready.add(spare);
        } else {
            background.execute(() -> delete(segment.name()));
        }
    }

    void close() {
        closed = true;
    }

    /** Works in steps, so that neither the executor's other tasks nor the log's syncs wait long behind it. */
    private void prepareFrom(Spare spare, int from) {
        if (closed) return;
        int to = Math.min(spare.capacity, from + STEP_BYTES);
        try {
            fill(spare, from, to);
            if (to < spare.capacity) {
                background.execute(() -> prepareFrom(spare, to));
                return;
            }
            ready.add(spare);
        } catch (IOException e) {
            if (!closed) LOG.warn("Cannot prepare {}: {}", disk.describe(spare.name), e.getMessage());
            delete(spare.name);
        }
        preparing = false;
    }

    private void fill(Spare spare, int from, int to) throws IOException {
        try (DiskFile file = from == 0 ? disk.create(spare.name) : disk.open(spare.name)) {
            for (int offset = from; offset < to; offset += ZEROS.capacity()) {
                file.write(ZEROS.slice(0, Math.min(ZEROS.capacity(), to - offset)), offset);
            }
            if (from == 0) new FileHeader(spare.capacity, 0, false).write(file);
            file.sync();
        }
    }

    private void delete(String name) {
        try {
            if (!closed) disk.delete(name);
        } catch (IOException e) {
            LOG.warn("Cannot delete {}, which the next start will try again: {}", disk.describe(name), e.getMessage());
        }
    }

    private String nextName() {
        return PREFIX + ++named;
    }
}
