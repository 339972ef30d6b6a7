package io.hedgerow.fuzz;

import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.Txn;
import java.time.Duration;

/** A few calls that leave some of everything in a store: leases, history, and keys older than that. */
final class Workload {
    static final Txn NESTED = Txn.when(Condition.absent(Bytes.of("none")))
            .then(Get.prefix("k"), Txn.when().then(Put.of("k1", "again").returningPrevious()))
            .otherwise(Delete.key("k1"));

    private Workload() {}

    static void run(World world, KeyValueStore store) {
        world.await(store.leases().grant(7, Duration.ofMinutes(5)));
        store.put("k0", "old");
        store.put("k1", "one");
        world.await(store.put(Put.of("k2", "leased").withLease(7)));
        store.compact(4);
        store.txn(NESTED);
        store.put("k3", "brief");
        world.await(store.delete(Delete.key("k3")));
        world.await(store.get("k1"));
    }
}
