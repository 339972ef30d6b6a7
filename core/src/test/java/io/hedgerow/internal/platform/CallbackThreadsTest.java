package io.hedgerow.internal.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.internal.env.Fuse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What happens when more callbacks block than there may be threads. */
@Timeout(60)
class CallbackThreadsTest {
    private static final String NAME = "hedgerow-bounded-callbacks";
    private static final int LIMIT = CallbackThreads.MAX_RUNNERS;

    private final Fuse fuse = new Fuse(() -> {});
    private final CallbackThreads callbacks = new CallbackThreads(NAME, fuse);

    @AfterEach
    void close() {
        callbacks.close();
        await().until(() -> runners() == 0);
        assertThat(fuse.isBlown()).isFalse();
    }

    @Test
    void stepsBeyondTheLimitWaitUntilAnyBlockedOneReturns() {
        Semaphore gate = new Semaphore(0);
        AtomicInteger started = new AtomicInteger();
        callbacks.forEach(LIMIT + 10, index -> {
            started.incrementAndGet();
            gate.acquireUninterruptibly();
        });
        await().during(Duration.ofMillis(300)).until(() -> started.get() == LIMIT && runners() == LIMIT);

        gate.release();
        await().during(Duration.ofMillis(300)).until(() -> started.get() == LIMIT + 1 && runners() == LIMIT);

        gate.release(LIMIT + 9);
        await().until(() -> started.get() == LIMIT + 10 && runners() == 1);
    }

    @Test
    void theLastThreadRefusesToWaitForAFutureSoThatTheOthersAreReleased() throws Exception {
        CompletableFuture<String> queuedLast = new CompletableFuture<>();
        List<CompletableFuture<String>> waiters = new ArrayList<>();
        for (int i = 0; i < LIMIT + 10; i++) waiters.add(CompletableFuture.supplyAsync(queuedLast::join, callbacks));
        callbacks.execute(() -> queuedLast.complete("done"));

        for (CompletableFuture<String> waiter : waiters.subList(0, LIMIT - 1))
            assertThat(waiter.get()).isEqualTo("done");
        for (CompletableFuture<String> waiter : waiters.subList(LIMIT - 1, LIMIT + 10)) {
            assertThatThrownBy(waiter::get)
                    .hasCauseInstanceOf(RejectedExecutionException.class)
                    .hasMessageContaining("255 callbacks are blocked");
        }

        // The same thread is still the runner, and may wait now that another can take over from it.
        await().until(() -> runners() == 1);
        CompletableFuture<String> later = new CompletableFuture<>();
        CompletableFuture<String> waiter = CompletableFuture.supplyAsync(later::join, callbacks);
        callbacks.execute(() -> later.complete("again"));
        assertThat(waiter.get()).isEqualTo("again");
    }

    private static long runners() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals(NAME))
                .count();
    }
}
