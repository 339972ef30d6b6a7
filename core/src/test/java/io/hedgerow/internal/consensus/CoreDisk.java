package io.hedgerow.internal.consensus;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.TreeMap;
import java.util.function.Consumer;

/** One member's storage: writes take effect on the durable image in order, and only when they are synced. */
final class CoreDisk {
    static final class Image {
        final TreeMap<Long, SlotState> slots = new TreeMap<>();
        final TreeMap<Long, SlotState> instances = new TreeMap<>();
        byte[] header = new byte[0];
        long prefix;

        void advance(long slot) {
            prefix = Math.max(prefix, slot);
            slots.headMap(prefix, true).clear();
        }
    }

    final Image live = new Image();
    private final Image durable = new Image();
    private final Deque<Consumer<Image>> unsynced = new ArrayDeque<>();
    private long written;
    private long lastStore;

    CoreDisk(long prefix) {
        saveSnapshot(prefix);
    }

    void store(Consumer<Image> write) {
        storeLazily(write);
        lastStore = written;
    }

    /** A write that nobody waits for. */
    void storeLazily(Consumer<Image> write) {
        write.accept(live);
        unsynced.add(write);
        written++;
    }

    /** A snapshot is a file of its own, so it may outlive writes that were made before it. */
    void saveSnapshot(long slot) {
        live.advance(slot);
        durable.advance(slot);
    }

    /** Writes are numbered from 1. */
    long written() {
        return written;
    }

    long lastStore() {
        return lastStore;
    }

    long synced() {
        return written - unsynced.size();
    }

    void syncTo(long write) {
        while (synced() < Math.min(write, written)) unsynced.remove().accept(durable);
    }

    void losePower() {
        unsynced.clear();
        durable.advance(durable.prefix);
        live.slots.clear();
        live.slots.putAll(durable.slots);
        live.instances.clear();
        live.instances.putAll(durable.instances);
        live.header = durable.header;
        live.prefix = durable.prefix;
    }
}
