package io.hedgerow.kv;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class ThreadSchedulerTest {
    @Test
    void nothingRunsAfterAnError() throws Exception {
        CompletableFuture<Void> stopped = new CompletableFuture<>();
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        AtomicBoolean wentOn = new AtomicBoolean();
        Error fatal = new OutOfMemoryError("a test");
        ThreadScheduler scheduler = new ThreadScheduler(stopped);
        scheduler.schedule(0, () -> {
            thread.complete(Thread.currentThread());
            scheduler.schedule(0, () -> wentOn.set(true));
            throw fatal;
        });

        assertThat(stopped)
                .failsWithin(Duration.ofMinutes(1))
                .withThrowableThat()
                .havingCause()
                .isSameAs(fatal);
        scheduler.schedule(0, () -> wentOn.set(true));
        thread.get().join(60_000);
        assertThat(thread.get().isAlive()).isFalse();
        assertThat(wentOn).isFalse();
    }
}
