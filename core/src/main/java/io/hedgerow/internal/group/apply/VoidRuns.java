package io.hedgerow.internal.group.apply;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The latest positions at which an entry applied nothing, because it was a repeat or was refused. The log alone does not
 * show that. The apply thread changes it, and any thread may ask.
 */
final class VoidRuns {
    private static final int MAX_RUNS = 4096;

    /** The first and the last position of each run. */
    private final NavigableMap<Long, Long> runs = new TreeMap<>();

    synchronized void add(long position) {
        Map.Entry<Long, Long> last = runs.lastEntry();
        runs.put(last != null && last.getValue() == position - 1 ? last.getKey() : position, position);
        if (runs.size() > MAX_RUNS) runs.pollFirstEntry();
    }

    synchronized boolean contains(long position) {
        Map.Entry<Long, Long> run = runs.floorEntry(position);
        return run != null && position <= run.getValue();
    }

    synchronized boolean isEmpty() {
        return runs.isEmpty();
    }

    synchronized void clear() {
        runs.clear();
    }

    synchronized void write(Encoder out) {
        out.varint(runs.size());
        runs.forEach((first, last) -> out.varint(first).varint(last));
    }

    synchronized void read(Decoder in) {
        runs.clear();
        for (int left = in.length(); left > 0; left--) runs.put(in.varint(), in.varint());
    }
}
