package io.hedgerow.server.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hedgerow.server.memory.HeapPlan.Use;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryTest {
    private static final long HEAP = 1_000_000;

    private final List<String> evicted = new ArrayList<>();
    private long now;
    private final Memory memory = new Memory(HeapPlan.of(HEAP, 0), () -> now);

    @ParameterizedTest
    @ValueSource(longs = {1, 600_000, 750_000, 750_001, Long.MAX_VALUE})
    void theSharesLeaveATenthFreeWhateverQuotaIsAskedForAndHoweverFullTheStoreIs(long quota) {
        HeapPlan plan = HeapPlan.of(HEAP, quota);
        assertThat(plan.store()).isEqualTo(quota == 750_000 ? quota : 600_000);
        for (long store : List.of(0L, plan.store() / 2, plan.store())) {
            long others = Stream.of(Use.values())
                    .mapToLong(use -> plan.share(use) + plan.loan(use, store))
                    .sum();
            assertThat(store + others).isLessThanOrEqualTo(900_000);
        }
    }

    @Test
    void aPoolBorrowsOnlyWhatTheStoreLeaves() {
        Pool.Share share = memory.requests().open();
        assertThat(share.tryTake(200_000)).isTrue();
        share.giveBack(200_000);
        memory.holding(600_000);
        assertThat(share.tryTake(60_001)).isFalse();
        assertThat(share.tryTake(60_000)).isTrue();
        share.close();
        assertThat(share.tryTake(1)).isFalse();
        assertThat(memory.requests().used()).isZero();
    }

    @Test
    void onlyThoseWhoHaveStalledGiveWayAndOnlyWhenThereIsNoRoom() {
        memory.holding(600_000);
        hold("oldest");
        now++;
        hold("older");
        hold("being served").stopAwaiting();
        assertThat(memory.requests().open().tryTake(10_000)).isFalse();

        now += Pool.PATIENCE_NANOS;
        assertThat(evicted).isEmpty();
        assertThat(memory.requests().open().tryTake(10_000)).isTrue();
        assertThat(evicted).containsExactly("oldest");
        assertThat(memory.requests().open().tryTake(40_000)).isFalse();
        assertThat(evicted).containsExactly("oldest", "older");
    }

    @Test
    void aSlowReaderIsCutOffOnlyOnceTheStoreNeedsWhatItKeepsAlive() {
        memory.holding(600_000);
        memory.oldVersions().pin(600_000, () -> evicted.add("before the compaction"));
        memory.holding(100_000);
        memory.oldVersions().pin(100_000, () -> evicted.add("after it"));
        memory.holding(150_000);
        assertThat(evicted).isEmpty();
        memory.holding(600_000);
        assertThat(evicted).containsExactly("before the compaction");
    }

    @Test
    void theStoreWaitsForASnapshotThatKeepsAliveWhatItNeeds() throws InterruptedException {
        memory.holding(600_000);
        Runnable written = memory.freezing(600_000);
        memory.holding(0);
        Thread applier = new Thread(() -> memory.holding(300_000));
        applier.start();
        await().until(() -> applier.getState() == Thread.State.TIMED_WAITING);
        written.run();
        applier.join(10_000);
        assertThat(applier.isAlive()).isFalse();
    }

    private Pool.Share hold(String name) {
        Pool.Share share = memory.requests().open();
        assertThat(share.tryTake(20_000)).isTrue();
        share.awaitClient(() -> evicted.add(name));
        return share;
    }
}
