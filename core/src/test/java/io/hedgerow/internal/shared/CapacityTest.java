package io.hedgerow.internal.shared;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.settings.Limits;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What shards compete for, on real threads. */
class CapacityTest {
    private static final int THREADS = 4;
    private static final int ROUNDS = 20_000;

    @Test
    void aBudgetIsNeverOverdrawnAndEndsEmpty() {
        Budget budget = new Budget(250);
        AtomicInteger holders = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        onEachThread(() -> {
            if (!budget.tryTake(100)) return;
            most.accumulateAndGet(holders.incrementAndGet(), Math::max);
            Thread.yield();
            holders.decrementAndGet();
            budget.release(100);
        });
        assertThat(most.get()).isBetween(1, 2);
        assertThat(budget.used()).isZero();
    }

    @Test
    void everyFetchGetsItsTurnAndAllThatWasBorrowedComesBack() {
        Capacity capacity = new Capacity(Limits.DEFAULT);
        Queue<Boolean> begun = new ConcurrentLinkedQueue<>();
        AtomicInteger ended = new AtomicInteger();
        Runnable endOne = () -> {
            if (begun.poll() == null) return;
            capacity.endFetch(capacity.borrowChunks(3));
            ended.incrementAndGet();
        };
        onEachThread(() -> {
            for (int fetch = 0; fetch < 3; fetch++) capacity.beginFetch(() -> begun.add(true));
            for (int fetch = 0; fetch < 3; fetch++) endOne.run();
        });
        while (!begun.isEmpty()) endOne.run();
        assertThat(ended).hasValue(3 * THREADS * ROUNDS);
        assertThat(capacity.borrowChunks(100)).isEqualTo(Limits.DEFAULT.maxChunks() - 1);
    }

    @Test
    void aShareShrinksOnlyForThoseWhoHoldOneAndIsWholeOnceTheyHaveGone() {
        long bytes = 1200;
        FairShares shares = new FairShares(bytes);
        onEachThread(() -> {
            FairShares.Share share = shares.newShare();
            assertThat(share.claim()).isBetween(bytes / THREADS, bytes);
            share.release();
        });
        assertThat(shares.newShare().claim()).isEqualTo(bytes);
    }

    private static void onEachThread(Runnable round) {
        Runnable all = () -> IntStream.range(0, ROUNDS).forEach(count -> round.run());
        IntStream.range(0, THREADS)
                .mapToObj(thread -> CompletableFuture.runAsync(all, task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
