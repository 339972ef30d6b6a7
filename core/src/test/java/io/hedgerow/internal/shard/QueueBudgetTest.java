package io.hedgerow.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class QueueBudgetTest {
    private static final int MESSAGE_BYTES = 1 << 20;

    @Test
    void aStalledReceiverCostsBoundedMemoryAndAllOfItComesBack() throws Exception {
        QueueBudget queue = new QueueBudget();
        CompletableFuture<Void> stall = new CompletableFuture<>();
        ExecutorService receiver = Executors.newSingleThreadExecutor();
        try {
            receiver.execute(stall::join);
            assertThat(offer(queue, receiver, 100)).isEqualTo(QueueBudget.MAX_BYTES / MESSAGE_BYTES + 1);
            stall.complete(null);
            offer(queue, receiver, 100_000);
            receiver.submit(() -> {}).get(20, TimeUnit.SECONDS);
            assertThat(offer(queue, task -> {}, 100)).isEqualTo(QueueBudget.MAX_BYTES / MESSAGE_BYTES + 1);
        } finally {
            receiver.shutdownNow();
        }
    }

    private static long offer(QueueBudget queue, Executor receiver, int messages) {
        long taken = 0;
        for (int message = 0; message < messages; message++) {
            if (queue.isFull()) continue;
            queue.add(MESSAGE_BYTES);
            int bytes = queue.handOver();
            receiver.execute(() -> queue.done(bytes));
            taken++;
        }
        return taken;
    }
}
