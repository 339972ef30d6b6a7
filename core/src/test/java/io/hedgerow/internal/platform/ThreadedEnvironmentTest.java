package io.hedgerow.internal.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.net.NettyLoop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ThreadedEnvironmentTest {
    @TempDir
    Path directory;

    private ThreadedEnvironment environment;

    @BeforeEach
    void open() throws IOException {
        environment = ThreadedEnvironment.open("env", directory, new NettyLoop("env"), 1);
    }

    @AfterEach
    void closeLeavesNoThreadAndReleasesTheDirectory() throws IOException {
        environment.close();
        assertThat(threads("")).isEmpty();
        LocalDisk.open(directory).close();
    }

    private static List<Thread> threads(String job) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("hedgerow-env-" + job))
                .toList();
    }

    @Test
    void noExecutorMissesAWakeUp() throws InterruptedException {
        List<Executor> ring = List.of(
                environment.loop(),
                environment.logWriter(),
                environment.applier(-1),
                environment.callbacks(),
                environment.fileWorker(),
                environment.snapshotWriter());
        CountDownLatch hops = new CountDownLatch(6_000);
        pass(ring, hops);
        hops.await();
    }

    @ParameterizedTest
    @ValueSource(strings = {"loop", "timer", "log", "files", "snapshots", "apply", "callbacks"})
    void afterAFailureOnAnyThreadOnlyReleasesAndCallbacksRun(String thread) {
        Loop loop = environment.loop();
        Executor failing = Map.<String, Executor>of(
                        "loop", loop,
                        "timer", task -> loop.execute(() -> loop.schedule(1, task)),
                        "log", environment.logWriter(),
                        "files", environment.fileWorker(),
                        "snapshots", environment.snapshotWriter(),
                        "apply", environment.applier(1),
                        "callbacks", environment.callbacks())
                .get(thread);
        CompletableFuture<Throwable> told = new CompletableFuture<>();
        loop.fuse().onBlown(told::complete);
        Error error = new InternalError("expected by the test");
        failing.execute(() -> {
            throw error;
        });
        assertThat(told.join()).isSameAs(error);

        AtomicInteger ran = new AtomicInteger();
        loop.execute(ran::incrementAndGet);
        for (Executor worker : List.of(environment.logWriter(), environment.fileWorker(), environment.applier(1))) {
            CompletableFuture<Void> released = new CompletableFuture<>();
            worker.execute(ran::incrementAndGet);
            worker.execute((Fuse.Release) () -> released.complete(null));
            released.join();
        }
        CompletableFuture.runAsync(() -> {}, environment.callbacks()).join();
        assertThat(ran).hasValue(0);
    }

    @Test
    void theOwnerIsToldAgainIfItRunsOutOfMemoryItself() {
        AtomicInteger attempts = new AtomicInteger();
        Fuse fuse = environment.loop().fuse();
        fuse.onBlown(cause -> {
            if (attempts.incrementAndGet() < 3) throw new OutOfMemoryError("expected by the test");
        });
        fuse.blow(new OutOfMemoryError("expected by the test"));
        await().until(() -> attempts.get() == 3 && threads("loop").isEmpty());
    }

    private static void pass(List<Executor> ring, CountDownLatch hops) {
        ring.get((int) (hops.getCount() % ring.size())).execute(() -> {
            hops.countDown();
            if (hops.getCount() > 0) pass(ring, hops);
        });
    }

    @Test
    void aWorkerKeepsOrder() {
        List<Integer> seen = new ArrayList<>();
        IntStream.range(0, 10_000).forEach(index -> environment.applier(5).execute(() -> seen.add(index)));
        CompletableFuture.runAsync(() -> {}, environment.applier(5)).join();
        assertThat(seen).hasSize(10_000).isSorted();
    }

    @Test
    void timersFireInOrderUnlessCancelled() {
        Loop loop = environment.loop();
        CompletableFuture<Long> waited = new CompletableFuture<>();
        loop.execute(() -> {
            long start = loop.nanoTime();
            loop.schedule(1_000_000, () -> waited.complete(-1L)).cancel();
            loop.schedule(5_000_000, () -> waited.complete(loop.nanoTime() - start));
        });
        assertThat(waited.join()).isGreaterThanOrEqualTo(5_000_000);
    }

    @Test
    void callbacksThatWaitForLaterOnesAreOvertakenAndTheExtraThreadsEnd() throws InterruptedException {
        CompletableFuture<Void> last = new CompletableFuture<>();
        CountDownLatch done = new CountDownLatch(20);
        environment.callbacks().forEach(20, index -> {
            last.join();
            done.countDown();
        });
        environment.callbacks().execute(() -> last.complete(null));
        done.await();
        await().until(() -> threads("callbacks").size() == 2);
    }

    @Test
    void aCallbackThatComputesForEverIsOvertakenToo() {
        CompletableFuture<Void> second = new CompletableFuture<>();
        environment.callbacks().forEach(2, index -> {
            while (index == 0 && !second.isDone()) Thread.yield();
            second.complete(null);
        });
        second.join();
    }

    @Test
    void idleCallbackThreadsWaitWithNoTimeout() {
        CompletableFuture.runAsync(() -> {}, environment.callbacks()).join();
        await().until(() -> threads("callbacks").stream().allMatch(each -> each.getState() == Thread.State.WAITING));
    }

    @Test
    void everyCallbackRunsOnceWhileClosing() throws InterruptedException {
        for (int round = 0; round < 50; round++) {
            CallbackThreads callbacks = new CallbackThreads(
                    "hedgerow-env-racing", environment.loop().fuse());
            AtomicInteger ran = new AtomicInteger();
            Thread closer = new Thread(callbacks::close);
            for (int job = 0; job < 500; job++) {
                if (job == 100) closer.start();
                callbacks.forEach(3, index -> ran.incrementAndGet());
            }
            closer.join();
            assertThat(ran).hasValue(1_500);
        }
    }

    @Test
    void aCallbackMayCloseAndLaterOnesRunOnTheCaller() {
        CompletableFuture<Void> second = new CompletableFuture<>();
        environment.callbacks().forEach(2, index -> {
            if (index == 0) environment.close();
            else second.complete(null);
        });
        second.join();
        environment.close();
        assertThat(CompletableFuture.supplyAsync(Thread::currentThread, environment.callbacks()))
                .isCompletedWithValue(Thread.currentThread());
    }

    @Test
    void oneStateMachinesInterruptDoesNotReachTheNext() {
        CompletableFuture<Void> bothQueued = new CompletableFuture<>();
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        environment.applier(1).execute(() -> {
            bothQueued.join();
            Thread.currentThread().interrupt();
        });
        environment
                .applier(1)
                .execute(() -> interrupted.complete(Thread.currentThread().isInterrupted()));
        bothQueued.complete(null);
        assertThat(interrupted.join()).isFalse();
    }

    @Test
    void closingInterruptsAStuckStateMachine() throws InterruptedException {
        CountDownLatch stuck = new CountDownLatch(1);
        environment.applier(1).execute(() -> {
            stuck.countDown();
            while (!Thread.currentThread().isInterrupted()) LockSupport.park();
        });
        stuck.await();
        environment.close();
        await().until(() -> threads("").isEmpty());
    }

    @Test
    void aFailedOpenClosesItsLoop() {
        NettyLoop loop = new NettyLoop("env-rival");
        CompletableFuture.runAsync(() -> {}, loop).join();
        assertThatIOException().isThrownBy(() -> ThreadedEnvironment.open("env-rival", directory, loop, 1));
        assertThat(threads("rival")).isEmpty();
    }

    @Test
    void randomNumbersDoNotRepeatAcrossRefills() {
        assertThat(environment.random().longs(1_000).distinct().count()).isEqualTo(1_000);
    }
}
