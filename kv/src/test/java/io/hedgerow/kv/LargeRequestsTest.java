package io.hedgerow.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Protocol;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import io.hedgerow.kv.model.UndeliveredReplyException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Requests whose work or reply is far larger than themselves. */
class LargeRequestsTest {
    private final SimulatedStores stores = new SimulatedStores(1, Protocol.QUEPAXA);
    private final KeyValueStore a = stores.on("a");
    private final KeyValueStore b = stores.on("b");

    @Test
    void aWriteThatWouldReturnTooMuchIsRefusedBeforeItIsLogged() {
        Op putAndRead = txn(Stream.concat(
                Stream.of(Put.of("k", "x".repeat(1 << 20))),
                Stream.generate(() -> Get.key("k")).limit(20_000)));
        assertThat(failure(a.execute(putAndRead, Consistency.LINEARIZABLE)))
                .hasFieldOrPropertyWithValue("reason", Reason.REPLY_TOO_LARGE);
        assertThat(stores.await(b.get("k"))).isEmpty();
    }

    @Test
    void aTransactionThatWouldStallEveryMemberIsRefused() {
        stores.await(a.txn(puts(10_000)));
        Condition overAll = new Condition(KeyRange.ALL, Field.VERSION, Condition.Relation.GREATER, 0, Bytes.EMPTY);
        Txn write = new Txn(Collections.nCopies(100_000, overAll), List.of(Put.of("k", "v")), List.of());
        Txn read = new Txn(write.conditions(), List.of(), List.of());
        for (Txn txn : List.of(write, read))
            assertThat(failure(a.txn(txn))).hasFieldOrPropertyWithValue("reason", Reason.TOO_MUCH_WORK);

        Txn usual = new Txn(Collections.nCopies(128, overAll), write.onSuccess(), List.of());
        assertThat(stores.await(a.txn(usual)).succeeded()).isTrue();
    }

    @Test
    void aReadReservesItsListBeforeItIsBuilt() {
        stores.await(a.txn(puts(1000)));
        assertThat(failure(a.execute(Get.prefix("k"), Consistency.STALE, Allowance.of(1000))))
                .hasFieldOrPropertyWithValue("reason", Reason.REPLY_TOO_LARGE);
        Outcome page = stores.await(a.execute(Get.prefix("k").limitedTo(100), Consistency.STALE, Allowance.of(1000)));
        assertThat(((Get.Result) page).entries()).hasSize(100);
    }

    @Test
    void aWriteWhoseReplyOutgrowsItsAllowanceOnTheWayStillAppliesEverywhereAndSaysSo() {
        a.txn(puts(1000));
        CompletableFuture<Outcome> deleted =
                a.execute(Delete.of(KeyRange.ALL).returningPrevious(), Consistency.LINEARIZABLE, Allowance.of(4000));
        assertThat(failure(deleted))
                .isInstanceOf(UndeliveredReplyException.class)
                .hasFieldOrPropertyWithValue("revision", 3L);
        for (KeyValueStore store : stores.open()) {
            View view = stores.await(store.view(Consistency.LINEARIZABLE));
            assertThat(List.of(view.revision(), (long) view.keyCount())).containsExactly(3L, 0L);
        }
    }

    @Test
    void aWatchReadsAHugeRevisionInPlaceAndInAnyOrder() {
        stores.await(a.txn(puts(5000)));
        CompletableFuture<?> woken = a.watch(KeyRange.key("k999"), 3).next();
        stores.await(a.delete(Delete.of(KeyRange.ALL)));
        stores.await(woken);

        List<Event> events =
                stores.await(a.watch(KeyRange.prefix("k1"), 2).next()).events();
        List<String> keys = IntStream.range(0, 5000)
                .mapToObj(index -> "k" + index)
                .filter(key -> key.startsWith("k1"))
                .toList();
        stores.await(a.compact(3));
        assertThat(events.get(events.size() - 1).isDeletion()).isTrue();
        assertThat(events.stream().map(event -> event.key().toString()))
                .containsExactlyElementsOf(
                        Stream.concat(keys.stream(), keys.stream().sorted()).toList());
    }

    private static Txn puts(int count) {
        return txn(IntStream.range(0, count).mapToObj(index -> Put.of("k" + index, "v")));
    }

    private static Txn txn(Stream<? extends Op> ops) {
        return Txn.when().then(ops.toArray(Op[]::new));
    }

    private Throwable failure(CompletableFuture<?> call) {
        stores.cluster.runUntil(call::isDone);
        return Access.causeOf(catchThrowable(call::join));
    }
}
