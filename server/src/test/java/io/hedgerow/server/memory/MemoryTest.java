package io.hedgerow.server.memory;

import static org.assertj.core.api.Assertions.assertThat;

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
    private final Memory memory = new Memory(new HeapPlan(HEAP), () -> now);

    @ParameterizedTest
    @ValueSource(longs = {0, 300_000, 600_000})
    void theSharesLeaveATenthFreeHoweverManyLeasesThereAre(long leaseBytes) {
        HeapPlan plan = new HeapPlan(HEAP);
        long others = Stream.of(Use.values())
                .mapToLong(use -> plan.share(use) + plan.loan(use, leaseBytes))
                .sum();
        assertThat(leaseBytes + others).isLessThanOrEqualTo(900_000);
    }

    @Test
    void leasesAreGrantedOnlyWithinTheirShare() {
        memory.holding(599_999);
        assertThat(memory.hasRoomForLeases()).isTrue();
        memory.holding(600_000);
        assertThat(memory.hasRoomForLeases()).isFalse();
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

    private Pool.Share hold(String name) {
        Pool.Share share = memory.requests().open();
        assertThat(share.tryTake(20_000)).isTrue();
        share.awaitClient(() -> evicted.add(name));
        return share;
    }
}
