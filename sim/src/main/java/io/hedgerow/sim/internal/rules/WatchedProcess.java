package io.hedgerow.sim.internal.rules;

import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;

/** One process as the referee sees it. It matches the writes of its cores to the syncs of its log. */
final class WatchedProcess {
    private static final int SLOT_BITS = 56;
    private static final long DROPPED = 13;

    private record Appended(long group, long tag, byte[] payload) {}

    private record Expected(Write write, Runnable whenSynced) {}

    final String computer;
    final Meddler meddler;
    private final BiConsumer<String, Moment> listener;
    private final Map<Long, Deque<Expected>> unsyncedByGroup = new HashMap<>();

    WatchedProcess(String computer, Meddler meddler, BiConsumer<String, Moment> listener) {
        this.listener = listener;
        this.computer = computer;
        this.meddler = meddler;
    }

    void announce(Moment moment) {
        listener.accept(computer, moment);
    }

    /** {@code onDropped} is told the group whenever the process logs that it gives up a replica. */
    LogStore around(LogStore log, LongConsumer onDropped) {
        return new WatchedLog(log, onDropped);
    }

    void expect(long group, Write write, Runnable whenSynced) {
        unsyncedByGroup.computeIfAbsent(group, any -> new ArrayDeque<>()).add(new Expected(write, whenSynced));
    }

    private void synced(Appended record) {
        Deque<Expected> unsynced = unsyncedByGroup.get(record.group);
        if (unsynced == null || unsynced.isEmpty()) return;
        if (!unsynced.element().write.isSavedBy(record.tag, record.payload)) return;
        Expected next = unsynced.remove();
        if (!next.write.durable) next.whenSynced.run();
    }

    private final class WatchedLog implements LogStore {
        private final LogStore log;
        private final LongConsumer onDropped;
        private final List<Appended> appended = new ArrayList<>();

        WatchedLog(LogStore log, LongConsumer onDropped) {
            this.onDropped = onDropped;
            this.log = log;
        }

        @Override
        public void append(long group, long tag, byte[] payload) throws IOException {
            log.append(group, tag, payload);
            appended.add(new Appended(group, tag, payload));
            if (tag >>> SLOT_BITS == DROPPED) onDropped.accept(group);
        }

        @Override
        public void sync() throws IOException {
            log.sync();
            appended.forEach(WatchedProcess.this::synced);
            appended.clear();
        }

        @Override
        public long recover(Visitor visitor) throws IOException {
            return log.recover(visitor);
        }

        @Override
        public void idle() throws IOException {
            log.idle();
        }

        @Override
        public byte[] read(long number) throws IOException {
            return log.read(number);
        }

        @Override
        public long nextDiscardPoint() {
            return log.nextDiscardPoint();
        }

        @Override
        public void discardBefore(long number) throws IOException {
            log.discardBefore(number);
        }

        @Override
        public long sizeBytes() {
            return log.sizeBytes();
        }

        @Override
        public void close() throws IOException {
            log.close();
        }
    }
}
