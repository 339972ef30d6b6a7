package io.hedgerow.internal.platform;

import io.hedgerow.internal.env.Fuse;
import java.util.concurrent.Semaphore;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What it takes to hand a batch's futures to the callback thread, until the caller of the last one wakes. */
@State(Scope.Thread)
public class CallbackThreadsBenchmark {
    @Param({"1", "512"})
    public int futures;

    private final CallbackThreads callbacks = new CallbackThreads("callbacks", new Fuse(() -> {}));
    private final Semaphore done = new Semaphore(0);

    @Benchmark
    public void handOver() throws InterruptedException {
        callbacks.forEach(futures, index -> {
            if (index == futures - 1) done.release();
        });
        done.acquire();
    }

    @TearDown
    public void close() {
        callbacks.close();
    }
}
