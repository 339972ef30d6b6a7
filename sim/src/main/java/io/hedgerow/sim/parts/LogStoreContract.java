package io.hedgerow.sim.parts;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/**
 * What every {@link LogStore} must do. Extend it in a JUnit test. It cannot cut the power or damage a record, so
 * whether a store really syncs, and what it makes of damage, need tests of their own.
 */
public abstract class LogStoreContract {
    /** Opens the store, not yet recovered: empty at a test's first call, and on the same storage at later ones. */
    protected abstract LogStore open() throws IOException;

    /** How many bytes of records make the store offer to discard some. */
    protected int bytesUntilDiscard() {
        return 2 << 20;
    }

    @Test
    public void syncedRecordsReturnInOrderAndNumberingGoesOn() throws IOException {
        for (long next = 1; next < 100; next += 30) {
            try (LogStore store = open()) {
                assertEquals(next, recover(store, 1));
                append(store, next, 30);
                store.sync();
                if (next > 1) store.idle();
            }
        }
    }

    @Test
    public void syncedRecordsCanBeReadAndOthersCannot() throws IOException {
        try (LogStore store = open()) {
            recover(store, 1);
            append(store, 1, 50);
            store.sync();
            for (long number = 50; number >= 1; number--) assertArrayEquals(payload(number), store.read(number));
            assertThrows(IOException.class, () -> store.read(0));
            assertThrows(IOException.class, () -> store.read(51));
        }
    }

    @Test
    public void unsyncedRecordsAreKeptOrDroppedFromTheEnd() throws IOException {
        try (LogStore store = open()) {
            recover(store, 1);
            append(store, 1, 5);
            store.sync();
            append(store, 6, 10);
        }
        try (LogStore store = open()) {
            long next = recover(store, 1);
            assertTrue(next >= 6 && next <= 16, "the next number is " + next);
        }
    }

    @Test
    public void theEmptyAndTheLargestRecordAreKept() throws IOException {
        byte[] largest = new byte[64 << 20];
        largest[largest.length - 1] = 1;
        try (LogStore store = open()) {
            recover(store, 1);
            store.append(1, 1, new byte[0]);
            store.append(1, 2, largest);
            store.sync();
            assertEquals(0, store.read(1).length);
            assertTrue(Arrays.equals(largest, store.read(2)));
        }
    }

    @Test
    public void discardingFreesSpaceAndKeepsTheRest() throws IOException {
        int count = bytesUntilDiscard() / 500;
        long point;
        try (LogStore store = open()) {
            recover(store, 1);
            assertEquals(0, store.nextDiscardPoint());
            append(store, 1, count);
            store.sync();
            point = store.nextDiscardPoint();
            assertTrue(point > 1 && point <= count + 1, "the discard point is " + point);
            long size = store.sizeBytes();
            store.discardBefore(point);
            assertTrue(store.sizeBytes() < size, "no space was freed");
            for (long number = point; number <= count; number++) assertArrayEquals(payload(number), store.read(number));
        }
        try (LogStore store = open()) {
            assertEquals(count + 1, recover(store, point));
            store.discardBefore(count + 1L);
        }
        try (LogStore store = open()) {
            assertEquals(count + 1, recover(store, count + 1L), "numbers must not be used again");
        }
    }

    @Test
    public void anotherThreadMayReadWhileRecordsAreAdded() throws IOException {
        try (LogStore store = open()) {
            recover(store, 1);
            CompletableFuture<Void> reads = CompletableFuture.completedFuture(null);
            for (long number = 1; number <= 2_000; number += 20) {
                append(store, number, 20);
                store.sync();
                long synced = number;
                reads = reads.thenRunAsync(() -> {
                    try {
                        assertArrayEquals(payload(synced), store.read(synced));
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
            }
            reads.join();
        }
    }

    private static byte[] payload(long number) {
        byte[] bytes = new byte[500 + (int) (number % 13)];
        new SplittableRandom(number).nextBytes(bytes);
        return bytes;
    }

    private static void append(LogStore store, long first, int count) throws IOException {
        for (long number = first; number < first + count; number++) {
            store.append(-number, Long.MAX_VALUE - number, payload(number));
        }
    }

    /** Checks that all records from {@code keptFrom} on are reported as {@link #append} made them. */
    private static long recover(LogStore store, long keptFrom) throws IOException {
        List<Long> numbers = new ArrayList<>();
        long next = store.recover(new LogStore.Visitor() {
            @Override
            public void record(long number, long group, long tag, ByteBuffer payload) {
                assertEquals(List.of(-number, Long.MAX_VALUE - number), List.of(group, tag));
                assertEquals(ByteBuffer.wrap(payload(number)), payload);
                numbers.add(number);
            }

            @Override
            public void damaged(long number, long group, long tag, String where) {
                fail("damaged: " + where);
            }

            @Override
            public void lost(String where) {
                fail("lost: " + where);
            }
        });
        long first = next - numbers.size();
        assertTrue(first <= keptFrom, "records before " + first + " are missing");
        for (int index = 0; index < numbers.size(); index++) assertEquals(first + index, numbers.get(index));
        return next;
    }
}
