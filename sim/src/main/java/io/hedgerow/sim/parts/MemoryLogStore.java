package io.hedgerow.sim.parts;

import io.hedgerow.spi.DiskFullException;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * A log on the heap, for tests. It is as durable as this object: a node that is started again on the same instance
 * finds what was synced, and has lost the rest as in a crash.
 */
public final class MemoryLogStore implements LogStore {
    private static final int OVERHEAD_BYTES = 32;
    private static final int MAX_RECORD_BYTES = 64 << 20;

    private record Entry(long group, long tag, byte[] payload) {}

    private final NavigableMap<Long, Entry> entries = new TreeMap<>();
    private final long capacityBytes;
    private long next = 1;
    private long syncedBefore = 1;
    private long bytes;

    /** A log that is never full. */
    public MemoryLogStore() {
        this(Long.MAX_VALUE);
    }

    /** A log that acts as a full disk does once it would pass this size. */
    public MemoryLogStore(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    @Override
    public synchronized long recover(Visitor visitor) {
        forget(entries.tailMap(syncedBefore));
        next = syncedBefore;
        entries.forEach((number, entry) ->
                visitor.record(number, entry.group, entry.tag, ByteBuffer.wrap(entry.payload.clone())));
        return next;
    }

    @Override
    public synchronized void append(long group, long tag, byte[] payload) throws DiskFullException {
        if (payload.length > MAX_RECORD_BYTES) {
            throw new IllegalArgumentException("a record of " + payload.length + " bytes is over the limit of 64 MiB");
        }
        if (OVERHEAD_BYTES + payload.length > capacityBytes - bytes) {
            throw new DiskFullException("the in-memory log has reached its " + capacityBytes + " bytes", null);
        }
        entries.put(next++, new Entry(group, tag, payload));
        bytes += OVERHEAD_BYTES + payload.length;
    }

    @Override
    public synchronized void sync() {
        syncedBefore = next;
    }

    @Override
    public void idle() {}

    @Override
    public synchronized byte[] read(long number) throws IOException {
        Entry entry = entries.get(number);
        if (entry == null) throw new IOException("record " + number + " is not in the log");
        return entry.payload.clone();
    }

    /** Asks for an eighth of the records at a time, so that its user does not trim after every one. */
    @Override
    public synchronized long nextDiscardPoint() {
        long step = entries.isEmpty() ? 0 : (syncedBefore - entries.firstKey()) / 8;
        return step <= 0 ? 0 : entries.firstKey() + step;
    }

    @Override
    public synchronized void discardBefore(long number) {
        long point = nextDiscardPoint();
        if (point != 0 && number >= point) forget(entries.headMap(Math.min(number, syncedBefore)));
    }

    @Override
    public synchronized long sizeBytes() {
        return bytes;
    }

    /** Keeps the records for the next {@link #recover}. */
    @Override
    public void close() {}

    private void forget(Map<Long, Entry> some) {
        for (Entry entry : some.values()) bytes -= OVERHEAD_BYTES + entry.payload.length;
        some.clear();
    }
}
