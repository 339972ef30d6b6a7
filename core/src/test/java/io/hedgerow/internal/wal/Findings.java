package io.hedgerow.internal.wal;

import io.hedgerow.spi.LogStore;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What a recovery reported: in {@code events} as "3", "damaged 3" or "lost". */
final class Findings implements LogStore.Visitor {
    final List<String> events = new ArrayList<>();
    final List<String> places = new ArrayList<>();
    final NavigableMap<Long, byte[]> records = new TreeMap<>();

    @Override
    public void record(long number, long group, long tag, ByteBuffer payload) {
        byte[] bytes = new byte[payload.remaining()];
        payload.get(bytes);
        records.put(number, bytes);
        events.add(Long.toString(number));
    }

    @Override
    public void damaged(long number, long group, long tag, String where) {
        events.add("damaged " + number);
        places.add(where + " of group " + group + " with tag " + tag);
    }

    @Override
    public void lost(String where) {
        events.add("lost");
        places.add(where);
    }

    @Override
    public String toString() {
        return String.join(", ", events);
    }
}
