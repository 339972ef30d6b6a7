package io.hedgerow.server.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class WriteWindowTest {
    private static final long MIB = 1 << 20;

    private long now;
    private final WriteWindow window = new WriteWindow(() -> now, () -> new IllegalStateException("waited too long"));
    private final List<CompletableFuture<Long>> made = new ArrayList<>();

    @Test
    void writesKeepTheirOrderAWideOneGoesAloneAndOneThatWaitsTooLongIsNeverMade() {
        write(3 * MIB);
        CompletableFuture<Long> wide = write(10 * MIB);
        CompletableFuture<Long> overdue = write(1);
        assertThat(made).hasSize(1);

        made.get(0).completeExceptionally(new IllegalStateException());
        assertThat(made).hasSize(2);
        now += TimeUnit.SECONDS.toNanos(4);
        CompletableFuture<Long> recent = write(1);
        now += TimeUnit.SECONDS.toNanos(4);
        made.get(1).complete(1L);
        made.get(2).complete(2L);

        assertThat(List.of(wide.join(), recent.join())).containsExactly(1L, 2L);
        assertThat(overdue).isCompletedExceptionally();
        assertThat(made).hasSize(3);
    }

    @Test
    void aLongQueueOfWritesThatFailAtOnceGivesAllItsRoomBack() {
        write(4 * MIB);
        for (int count = 0; count < 50_000; count++) {
            window.pass(MIB, () -> {
                throw new IllegalArgumentException();
            });
        }
        write(2 * MIB);
        write(2 * MIB);
        made.get(0).complete(0L);
        assertThat(made).hasSize(3);
    }

    @Test
    void itWidensWhileWritesAreQuickAndNarrowsWhileTheyAreSlow() {
        assertThat(inFlightAfterRoundsOf(10)).isEqualTo(16);
        assertThat(inFlightAfterRoundsOf(250)).isEqualTo(1);
    }

    private int inFlightAfterRoundsOf(long millis) {
        for (int round = 0; round < 10; round++) {
            for (int count = 0; count < 40; count++) write(MIB);
            now += TimeUnit.MILLISECONDS.toNanos(millis);
            List.copyOf(made).forEach(write -> write.complete(0L));
        }
        return (int) made.stream().filter(write -> !write.isDone()).count();
    }

    private CompletableFuture<Long> write(long bytes) {
        return window.pass(bytes, () -> {
            made.add(new CompletableFuture<>());
            return made.get(made.size() - 1);
        });
    }
}
