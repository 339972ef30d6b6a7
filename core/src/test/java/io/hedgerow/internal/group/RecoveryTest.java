package io.hedgerow.internal.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.spi.LogStore;
import io.hedgerow.spi.MetricsSink;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row of the table in {@link Recovery}, and what trimming may leave behind. */
class RecoveryTest {
    private static final long GROUP = 1;

    private final ListStore store = new ListStore();
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private Services services;
    private GroupLog log = restart();

    @ParameterizedTest
    @CsvSource({
        // the damaged record, how far the prefix must get again, and from which prefix on voting is safe
        "1 (header), 1, 9223372036854775807",
        "2 (decided body), 1, 0",
        "3 (decided vote), 1, 1",
        "4 (entry), 1, 0",
        "5 (undecided body), 1, 2",
        "6 (undecided vote), 1, 2"
    })
    void damageCostsOnlyWhatDependedOnIt(String record, long reach, long safeFrom) {
        decideOneSlotAndVoteInTheNext();
        store.damaged.add(Long.parseLong(record.substring(0, 1)));
        log = restart();
        assertThat(log.reach()).isEqualTo(reach);
        assertThat(log.lostVotesBeyond(safeFrom)).isFalse();
        if (safeFrom > 0) assertThat(log.lostVotesBeyond(safeFrom - 1)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"1 (header), 9223372036854775807", "6 (undecided vote), 2"})
    void aVoteThatCannotBeParsedIsALostOne(String record, long safeFrom) {
        decideOneSlotAndVoteInTheNext();
        restart();
        int index = Integer.parseInt(record.substring(0, 1)) - 1;
        store.records.get(index).payload()[1] = 127; // the length of its state
        log = restart();
        assertThat(log.lostVotesBeyond(safeFrom - 1)).isTrue();
        assertThat(log.lostVotesBeyond(safeFrom)).isFalse();
    }

    @Test
    void aLaterHeaderReplacesADamagedOne() {
        decideOneSlotAndVoteInTheNext();
        log.votes.storeHeader(new byte[] {8});
        store.damaged.add(1L);
        log = restart();
        assertThat(log.lostVotesBeyond(1)).isFalse();
        assertThat(log.votes.header()).containsExactly(8);
        assertThat(log.votes.slots()).containsOnlyKeys(2L);
    }

    @Test
    void unknownRecordsCostEveryVoteUntilReadmission() {
        decideOneSlotAndVoteInTheNext();
        store.unreadable.add(2L);
        log = restart();
        assertThat(log.lostVotesBeyond(1_000_000)).isTrue();
        log.readmit();
        assertThat(restart().lostVotesBeyond(0)).isFalse();
    }

    @Test
    void aReadmissionHoldsOnlyFromItsSealOnThoughThatEntryIsLost() {
        decideOneSlotAndVoteInTheNext();
        log.readmit();
        store.unreadable.add(4L);
        log = restart();
        assertThat(log.awaitsReadmission()).isFalse();
        assertThat(log.reach()).isEqualTo(1);
    }

    @Test
    void aVoidVoteWhoseBodyWasTrimmedIsNotTakenForALostOne() {
        decideOneSlotAndVoteInTheNext();
        log.votes.enter(2);
        log.raiseFloor(1);
        log.moveAbove(6);
        store.first = 6;
        log = restart();
        assertThat(log.lostVotesBeyond(1)).isFalse();
        assertThat(log.votes.slots()).isEmpty();
    }

    @Test
    void liveVotesOutliveTrimmingAndAnEntryWithoutItsBodyIsNotKept() {
        decideOneSlotAndVoteInTheNext();
        log.raiseFloor(1);
        log.moveAbove(3);
        store.first = 3;
        log = restart();
        assertThat(log.index.lastSlot()).isZero();

        log.moveAbove(8);
        store.first = 8;
        log = restart();
        assertThat(log.reach()).isEqualTo(1);
        assertThat(log.votes.header()).containsExactly(7);
        assertThat(log.votes.slots().get(2L).values().get(0).batches().get(0).body())
                .containsExactly(2);
    }

    private void decideOneSlotAndVoteInTheNext() {
        log.votes.enter(1);
        log.votes.storeHeader(new byte[] {7});
        log.votes.store(1, new SlotState(new byte[0], List.of(value(1))));
        log.append(new Entry(new Decision(0, 1, value(1)), 0, new BitSet()));
        log.votes.store(2, new SlotState(new byte[0], List.of(value(2))));
    }

    private static Value value(int sequence) {
        return new Value(Value.NO_NOTE, List.of(new Batch(new BatchId(1, 1, sequence), new byte[] {(byte) sequence})));
    }

    private GroupLog restart() {
        if (services != null) services.journal().close();
        while (!tasks.isEmpty()) tasks.remove().run();
        Loop loop = new Loop() {
            private final Fuse fuse = new Fuse(() -> {});

            @Override
            public Fuse fuse() {
                return fuse;
            }

            @Override
            public long nanoTime() {
                return 1;
            }

            @Override
            public Timer schedule(long delayNanos, Runnable task) {
                return () -> {};
            }

            @Override
            public void execute(Runnable task) {
                tasks.add(task);
            }
        };
        // Only executors are asked for, and the one loop stands in for them all.
        Environment environment = (Environment) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Environment.class}, (proxy, method, arguments) -> loop);
        Recovery recovery = new Recovery();
        Turn turn = new Turn(loop);
        Meters meters = new Meters(MetricsSink.NONE);
        Journal journal =
                new Journal(environment, store, store.recover(recovery), Limits.DEFAULT, turn, meters, failure -> {
                    throw new AssertionError(failure);
                });
        services = new Services(
                environment,
                Limits.DEFAULT,
                Tuning.DEFAULT,
                null,
                null,
                journal,
                turn,
                meters,
                new Capacity(Limits.DEFAULT),
                null,
                null,
                null);
        return recovery.load(services, store).getOrDefault(GROUP, recovery.blank(GROUP, services, false));
    }

    /** A log in which a test says what is damaged and what was trimmed. */
    private static final class ListStore implements LogStore {
        final List<LogWriter.Item> records = new ArrayList<>();
        final Set<Long> damaged = new HashSet<>();
        final Set<Long> unreadable = new HashSet<>();
        long first = 1;

        @Override
        public long recover(Visitor visitor) {
            for (long number = first; number <= records.size(); number++) {
                LogWriter.Item item = records.get((int) number - 1);
                if (unreadable.contains(number)) visitor.lost("here");
                else if (damaged.contains(number)) visitor.damaged(number, item.group(), item.tag(), "here");
                else visitor.record(number, item.group(), item.tag(), ByteBuffer.wrap(item.payload()));
            }
            return records.size() + 1;
        }

        @Override
        public void append(long group, long tag, byte[] payload) {
            records.add(new LogWriter.Item(group, tag, payload));
        }

        @Override
        public byte[] read(long number) throws IOException {
            if (number < first || damaged.contains(number) || unreadable.contains(number))
                throw new IOException("gone");
            return records.get((int) number - 1).payload();
        }

        @Override
        public void discardBefore(long number) {
            first = number;
        }

        @Override
        public long nextDiscardPoint() {
            return 0;
        }

        @Override
        public long sizeBytes() {
            return 0;
        }

        @Override
        public void sync() {}

        @Override
        public void idle() {}

        @Override
        public void close() {}
    }
}
