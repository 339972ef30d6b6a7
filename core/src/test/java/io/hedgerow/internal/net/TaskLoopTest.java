package io.hedgerow.internal.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TaskLoopTest {
    private final TaskLoop loop = new TaskLoop(Thread::new);

    @AfterEach
    void endsWhenAsked() throws InterruptedException {
        loop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        assertThat(loop.awaitTermination(20, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void missesNoWakeUp() throws InterruptedException {
        for (int round = 0; round < 5_000; round++) {
            CountDownLatch ran = new CountDownLatch(1);
            loop.execute(ran::countDown);
            assertThat(ran.await(20, TimeUnit.SECONDS)).isTrue();
        }
    }

    @Test
    void sleepsUntilItsTimerIsDue() throws Exception {
        long start = System.nanoTime();

        long fired = loop.schedule(System::nanoTime, 20, TimeUnit.MILLISECONDS).get();

        assertThat(fired - start).isGreaterThanOrEqualTo(TimeUnit.MILLISECONDS.toNanos(20));
    }

    @Test
    void endlessTasksDoNotStarveATimer() throws Exception {
        CompletableFuture<String> timer = new CompletableFuture<>();
        loop.execute(() -> {
            loop.schedule(() -> timer.complete("fired"), 5, TimeUnit.MILLISECONDS);
            keepBusyUntil(timer);
        });

        assertThat(timer.get()).isEqualTo("fired");
    }

    @Test
    void withNothingToDoItWaitsWithNoTimeoutEvenAfterAnInterrupt() throws Exception {
        Thread thread = loop.submit(() -> {
                    Thread.currentThread().interrupt();
                    return Thread.currentThread();
                })
                .get();

        await().until(() -> LockSupport.getBlocker(thread) == loop && thread.getState() == Thread.State.WAITING);
        assertThat(thread.isInterrupted()).isFalse();
    }

    private void keepBusyUntil(CompletableFuture<?> end) {
        if (!end.isDone()) loop.execute(() -> keepBusyUntil(end));
    }
}
