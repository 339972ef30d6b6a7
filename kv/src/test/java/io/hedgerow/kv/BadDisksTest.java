package io.hedgerow.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.Folder;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.kv.engine.Cursor;
import io.hedgerow.kv.engine.Engine;
import io.hedgerow.kv.engine.Frozen;
import io.hedgerow.kv.engine.MemoryEngine;
import io.hedgerow.kv.engine.Row;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What the callers of a store on disk see while the node mends its member's disk. */
class BadDisksTest {
    private final Map<String, RuntimeException> failures = new HashMap<>();
    private final SimulatedStores stores = new SimulatedStores(
            1,
            GroupOptions.of("kv"),
            member -> (checkpoint, work) -> new Failing(MemoryEngine.open(checkpoint, work), member));
    private final KeyValueStore a = stores.on("a");
    private final KeyValueStore b = stores.on("b");

    @Test
    void damageThatAReaderFindsIsRepairedAndNoWatchMissesAnEvent() {
        long revision = 0;
        for (int index = 0; index < 50; index++)
            revision = stores.await(b.put("k" + index, "x".repeat(100))).revision();
        CompletableFuture<Changes> watching =
                b.watch(KeyRange.prefix("later"), revision + 1).next();
        View before = b.localView();
        failures.put("b", new DamagedStateException("a test", null));

        assertThat(outcomeOf(b.get("k7"))).hasFieldOrPropertyWithValue("reason", Reason.DAMAGED);
        stores.await(a.put("later", "v"));
        assertThat(stores.await(watching).events()).extracting(Event::revision).containsExactly(revision + 1);
        assertThat(stores.await(b.get(Get.prefix("k"))).entries()).hasSize(50);
        assertThatThrownBy(() -> before.get(Get.key("k7"))).hasFieldOrPropertyWithValue("reason", Reason.INSTALLING);
        assertThat(b.localView().hash(revision + 1)).isEqualTo(a.localView().hash(revision + 1));
    }

    @Test
    void aMemberWhoseEngineFindsNoRoomNeverGoesBackAndThenCatchesUp() {
        for (int index = 0; index < 50; index++) stores.await(b.put("k" + index, "x".repeat(100)));
        failures.put("b", new UncheckedIOException(new DiskFullException("a test", null)));
        long revision = stores.await(a.put("later", "v")).revision();

        stores.cluster.runUntil(() -> {
            assertThat(b.localSummary().revision()).isGreaterThanOrEqualTo(revision - 1);
            return b.localSummary().revision() == revision;
        });
        assertThat(failures).isEmpty();
        assertThat(stores.await(b.put("after", "v")).revision()).isEqualTo(revision + 1);
        assertThat(b.localView().hash(revision)).isEqualTo(a.localView().hash(revision));
    }

    private Object outcomeOf(CompletableFuture<?> call) {
        return stores.await(call.handle((value, failure) -> failure == null ? value : Access.causeOf(failure)));
    }

    /** Its next lookup throws the failure that is set for its member. */
    private final class Failing implements Engine {
        private final Engine real;
        private final String member;

        Failing(Engine real, String member) {
            this.real = real;
            this.member = member;
        }

        @Override
        public Frozen freeze() {
            Frozen view = real.freeze();
            return new Frozen() {
                @Override
                public byte[] get(byte[] key) {
                    if (failures.containsKey(member)) throw failures.remove(member);
                    return view.get(key);
                }

                @Override
                public Cursor scan(byte[] from, byte[] to) {
                    return view.scan(from, to);
                }

                @Override
                public void close() {
                    view.close();
                }
            };
        }

        @Override
        public void write(List<Row> rows) {
            real.write(rows);
        }

        @Override
        public void clear() {
            real.clear();
        }

        @Override
        public void checkpoint(Folder target) throws IOException {
            real.checkpoint(target);
        }

        @Override
        public void close() {
            real.close();
        }
    }
}
