package io.hedgerow.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import io.hedgerow.kv.model.UndeliveredReplyException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.RandomAccess;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Requests whose work or reply is far larger than themselves. */
class LargeRequestsTest {
    /** More events than are kept in memory, or loaded at once. */
    private static final int HUGE = 15_000;

    private final SimulatedStores stores = new SimulatedStores(1, GroupOptions.of("kv"), true);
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
        assertThat(failure(a.execute(Get.prefix("k"), Consistency.STALE, Allowance.of(15_000))))
                .hasFieldOrPropertyWithValue("reason", Reason.REPLY_TOO_LARGE);
        Outcome page = stores.await(a.execute(Get.prefix("k").limitedTo(100), Consistency.STALE, Allowance.of(15_000)));
        assertThat(((Get.Result) page).entries()).hasSize(100);
    }

    @Test
    void aLongListTakesLittleMoreThanAPageAndHoldsItsViewUntilItIsReleased() {
        String value = "x".repeat(10_000);
        stores.await(a.txn(txn(IntStream.range(1000, 1300).mapToObj(index -> Put.of("k" + index, value + index)))));
        List<Runnable> releases = new ArrayList<>();
        Allowance pages = Allowance.of(400_000);
        Allowance allowance = new Allowance() {
            @Override
            public void take(long bytes) {
                pages.take(bytes);
            }

            @Override
            public void onceDone(Runnable release) {
                releases.add(release);
            }
        };
        Get all = Get.prefix("k").createdIn(2, 2);
        List<KeyValue> rising = ((Get.Result) stores.await(a.execute(all, Consistency.STALE, allowance))).entries();
        List<KeyValue> falling = ((Get.Result)
                        stores.await(a.execute(all.descendingBy(Field.KEY), Consistency.STALE, allowance)))
                .entries();
        stores.await(a.compact(stores.await(a.delete(Delete.of(KeyRange.ALL))).revision()));
        stores.cluster.runFor(Duration.ofSeconds(1));

        assertThat(List.of(rising.size(), falling.size())).containsOnly(300);
        for (int index = 0; index < 300; index++) {
            assertThat(rising.get(index)).isEqualTo(falling.get(299 - index));
            assertThat(rising.get(index).value()).hasToString(value + (1000 + index));
        }
        releases.forEach(Runnable::run);
        assertThatThrownBy(() -> rising.get(0)).hasFieldOrPropertyWithValue("reason", Reason.CLOSED);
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
        stores.await(a.txn(puts(HUGE)));
        CompletableFuture<?> woken = a.watch(KeyRange.key("k999"), 3).next();
        stores.await(a.delete(Delete.of(KeyRange.ALL)));
        stores.await(woken);

        Watch watch = a.watch(KeyRange.prefix("k1"), 2);
        List<Event> written = stores.await(watch.next()).events();
        List<Event> deleted = stores.await(watch.next()).events();
        List<String> keys = IntStream.range(0, HUGE)
                .mapToObj(index -> "k" + index)
                .filter(key -> key.startsWith("k1"))
                .toList();
        stores.await(a.compact(3));
        stores.cluster.runFor(Duration.ofSeconds(1));
        assertThat(deleted.get(deleted.size() - 1).previous().value()).hasToString("v");
        assertThat(deleted).allMatch(Event::isDeletion).isNotInstanceOf(RandomAccess.class);
        assertThat(Stream.concat(written.stream(), deleted.stream())
                        .map(event -> event.key().toString()))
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
