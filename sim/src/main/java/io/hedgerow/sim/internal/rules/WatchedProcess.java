package io.hedgerow.sim.internal.rules;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.sim.internal.world.Tap;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One process's tap. It joins the writes of its cores to the syncs of its log. */
final class WatchedProcess implements Tap {
    private record Appended(long group, long tag, byte[] payload) {}

    final Referee referee;
    final String computer;
    final Meddler meddler;
    private final Map<Long, Deque<Write>> unsyncedByGroup = new HashMap<>();

    WatchedProcess(Referee referee, String computer, Meddler meddler) {
        this.referee = referee;
        this.computer = computer;
        this.meddler = meddler;
    }

    @Override
    public LogStore around(LogStore log) {
        return new WatchedLog(log);
    }

    @Override
    public Algorithm<?, ?> algorithm(Protocol protocol) {
        return new WatchedAlgorithm<>(Tap.NONE.algorithm(protocol), protocol, this);
    }

    void expect(Write write) {
        unsyncedByGroup
                .computeIfAbsent(write.memory.instance.group, group -> new ArrayDeque<>())
                .add(write);
    }

    private void synced(Appended record) {
        Deque<Write> unsynced = unsyncedByGroup.get(record.group);
        if (unsynced == null || unsynced.isEmpty()) return;
        if (!unsynced.element().isSavedBy(record.tag, record.payload)) return;
        Write write = unsynced.remove();
        if (!write.durable) write.memory.syncNext();
    }

    private final class WatchedLog implements LogStore {
        private final LogStore log;
        private final List<Appended> appended = new ArrayList<>();

        WatchedLog(LogStore log) {
            this.log = log;
        }

        @Override
        public void append(long group, long tag, byte[] payload) throws IOException {
            log.append(group, tag, payload);
            appended.add(new Appended(group, tag, payload));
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
