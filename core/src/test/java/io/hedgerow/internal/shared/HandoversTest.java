package io.hedgerow.internal.shared;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.net.NettyLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A real loop hands tasks to other real threads. */
class HandoversTest {
    private static final long SEED = 1;
    private static final int TASKS = 20_000;
    private static final int LONGEST_BURST = 50;

    private final CountDownLatch unfinished = new CountDownLatch(2 * TASKS);

    @Test
    void eachThreadRunsEveryTaskOnceAndInOrderWhereverTheTurnsEnd() throws InterruptedException {
        List<Integer> ranOnFirst = new ArrayList<>();
        List<Integer> ranOnSecond = new ArrayList<>();
        try (NettyLoop loop = new NettyLoop("sender");
                NettyLoop first = new NettyLoop("first");
                NettyLoop second = new NettyLoop("second")) {
            Handovers handovers = new Handovers(new Turn(loop));
            Random random = new Random(SEED);
            for (int sent = 0; sent < TASKS; ) {
                int from = sent;
                int to = Math.min(TASKS, from + 1 + random.nextInt(LONGEST_BURST));
                loop.execute(() -> {
                    send(handovers.to(first), from, to, ranOnFirst);
                    send(handovers.to(second), from, to, ranOnSecond);
                });
                if (random.nextBoolean()) Thread.yield();
                sent = to;
            }
            assertThat(unfinished.await(20, TimeUnit.SECONDS)).isTrue();
        }

        List<Integer> all = IntStream.range(0, TASKS).boxed().toList();
        assertThat(ranOnFirst).isEqualTo(all);
        assertThat(ranOnSecond).isEqualTo(all);
    }

    private void send(Executor thread, int from, int to, List<Integer> ran) {
        IntStream.range(from, to)
                .forEach(number -> thread.execute(() -> {
                    ran.add(number);
                    unfinished.countDown();
                }));
    }
}
