package io.hedgerow.kv;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LeaseReadsTest {
    private final SimulatedStores stores =
            new SimulatedStores(1, GroupOptions.of("kv").withLeaseReads(Duration.ofSeconds(4)), true);

    @Test
    void aLinearizableReadIsNeverAheadOfAMasterThatReadsAlone() {
        stores.cluster.runUntil(() -> SimulatedStores.MEMBERS.stream().anyMatch(this::isMaster));
        List<String> others = new ArrayList<>(SimulatedStores.MEMBERS);
        String master = others.stream().filter(this::isMaster).findAny().orElseThrow();
        others.remove(master);
        // The other two decide without the master, which hears of it late.
        for (String other : others) stores.cluster.link(other, master).delay(Duration.ofMillis(80));
        writeForEver(stores.on(others.get(0)));

        for (int round = 0; round < 40; round++) {
            stores.cluster.runFor(Duration.ofMillis(25));
            CompletableFuture<View> first = stores.on(others.get(1)).view(Consistency.LINEARIZABLE);
            CompletableFuture<View> second =
                    first.thenCompose(seen -> stores.on(master).view(Consistency.LEASE));
            assertThat(stores.await(second).revision())
                    .isGreaterThanOrEqualTo(first.join().revision());
        }
        assertThat(stores.cluster.events()).containsKey("read.leased");
        assertThat(stores.on(master).localView().revision()).isGreaterThan(40);
    }

    private boolean isMaster(String member) {
        return stores.cluster
                .member(member)
                .group(SimulatedStores.GROUP)
                .master()
                .isMine();
    }

    private void writeForEver(KeyValueStore store) {
        store.put("k", "v");
        stores.cluster.schedule(Duration.ofMillis(10), () -> writeForEver(store));
    }
}
