package io.hedgerow.kv;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.kv.internal.Command;
import io.hedgerow.kv.internal.Machine;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class KeyValueStoreTest {
    private final SimulatedStores stores = new SimulatedStores(1, Protocol.QUEPAXA);
    private final KeyValueStore a = stores.on("a");
    private final KeyValueStore b = stores.on("b");

    @Test
    void comparesAndSwapsAcrossMembers() {
        await(a.put("k", "1"));
        KeyValue seen = await(b.get("k")).orElseThrow();
        Txn swap = Txn.when(Condition.unchanged(seen)).then(Put.of("k", "2")).otherwise(Get.key("k"));

        assertThat(await(b.txn(swap)).succeeded()).isTrue();
        Txn.Result again = await(a.txn(swap));
        assertThat(again.succeeded()).isFalse();
        assertThat(((Get.Result) again.outcomes().get(0)).first().orElseThrow().value())
                .hasToString("2");
    }

    @Test
    void anIdleWatchOutlivesCompactionAndASlowOneIsTold() {
        CompletableFuture<Changes> idle = a.watch(KeyRange.prefix("quiet/"), 2).next();
        Watch slow = a.watch(KeyRange.prefix("busy/"), 2);
        stores.cluster.runFor(Duration.ofMillis(10));
        for (int index = 0; index < 5; index++) a.put("busy/k", "v");
        await(a.compact(6));
        await(b.put("quiet/k", "v"));

        assertThat(await(idle).events()).extracting(Event::revision).containsExactly(7L);
        assertFails(slow.next(), Reason.COMPACTED);
    }

    @Test
    void aReplicaWhoseKeysDifferIsFoundOutAndEndsItsWatches() {
        await(a.put("k", "v"));
        CompletableFuture<Changes> watching =
                b.watch(KeyRange.prefix("quiet/"), 2).next();
        stores.cluster.runFor(Duration.ofSeconds(3));
        // It changes no revision, so no reply to a put shows it.
        byte[] stray = Command.grant(new Lease(7, Duration.ofHours(1)), 0, Long.MAX_VALUE)
                .bytes();
        stores.cluster
                .member("b")
                .stateMachine(SimulatedStores.GROUP, Machine.class)
                .apply(ByteBuffer.wrap(stray), null);
        await(a.put("k", "w"));

        assertFails(watching, Reason.HALTED);
        assertThat(await(a.get("k")).orElseThrow().value()).hasToString("w");
    }

    @Test
    void aWatchNeverSplitsARevision() {
        String large = "x".repeat(400_000);
        await(a.txn(Txn.when().then(Put.of("1", large), Put.of("2", large), Put.of("3", large), Put.of("4", large))));
        await(a.put("5", "small"));

        Watch watch = a.watch(KeyRange.ALL, 1);
        assertThat(await(watch.next()).events()).extracting(Event::revision).containsExactly(2L, 2L, 2L, 2L);
        assertThat(await(watch.next()).events()).extracting(Event::revision).containsExactly(3L);
        CompletableFuture<Changes> waiting = watch.next();
        watch.close();
        assertFails(waiting, Reason.CLOSED);
    }

    @Test
    void aLeaseLastsWhileItIsKeptAlive() {
        Lease lease = await(a.leases().grant(Duration.ofSeconds(1)));
        await(a.put(Put.of("k", "v").withLease(lease.id())));
        CompletableFuture<Void> renewing = a.leases().keepAlive(lease);
        stores.cluster.runFor(Duration.ofSeconds(5));
        assertThat(await(b.leases().status(lease.id())).orElseThrow().keys()).containsExactly(Bytes.of("k"));

        renewing.cancel(false);
        stores.cluster.runFor(Duration.ofMillis(1200));
        assertThat(await(b.get("k"))).isEmpty();
        assertFails(a.leases().renew(lease.id()), Reason.LEASE_NOT_FOUND);
    }

    @Test
    void aLockPassesInOrderAndFencesItsFormerHolder() {
        Claim first = await(a.lock("door", lease()));
        CompletableFuture<Claim> impatient = queue(b, lease());
        long doomedLease = lease();
        CompletableFuture<Claim> doomed = queue(a, doomedLease);
        CompletableFuture<Claim> last = queue(b, lease());

        impatient.cancel(false);
        await(a.leases().revoke(doomedLease));
        assertFails(doomed, Reason.CLAIM_LOST);
        assertThat(last).isNotDone();

        await(a.release(first));
        assertThat(await(last).revision()).isGreaterThan(first.revision());
        assertThat(await(a.txn(Txn.when(first.held()).then(Put.of("k", "v")))).succeeded())
                .isFalse();
        assertThat(await(a.get(Get.prefix("door/"))).count()).isOne();
    }

    @Test
    void aLeaderWhoseLeaseRunsOutIsSucceeded() {
        Election election = b.election(Bytes.of("chief"));
        Claim old = await(
                election.campaign(await(a.leases().grant(Duration.ofSeconds(1))).id(), Bytes.of("old")));
        await(election.proclaim(old, Bytes.of("still old")));
        assertThat(await(election.leader()).orElseThrow().value()).hasToString("still old");

        await(election.campaign(lease(), Bytes.of("new")));
        assertThat(await(election.leader()).orElseThrow().value()).hasToString("new");
        assertFails(election.proclaim(old, Bytes.of("back")), Reason.CLAIM_LOST);
    }

    @Test
    void compactsByAgeAndByCount() {
        Runnable stop = a.keepHistoryFor(Duration.ofSeconds(10));
        for (int second = 0; second < 30; second++) {
            await(a.put("k", "v"));
            stores.cluster.runFor(Duration.ofSeconds(1));
        }
        assertThat(b.localView().revision() - b.localView().compactedRevision()).isBetween(9L, 12L);

        stop.run();
        b.keepRevisions(3);
        stores.cluster.runFor(Duration.ofSeconds(1));
        assertThat(a.localView().compactedRevision()).isEqualTo(a.localView().revision() - 3);
    }

    private CompletableFuture<Claim> queue(KeyValueStore store, long lease) {
        CompletableFuture<Claim> claim = store.lock("door", lease);
        stores.cluster.runFor(Duration.ofMillis(200));
        return claim;
    }

    private long lease() {
        return await(a.leases().grant(Duration.ofHours(1))).id();
    }

    private <T> T await(CompletableFuture<T> future) {
        return stores.await(future);
    }

    private void assertFails(CompletableFuture<?> future, Reason reason) {
        assertThat(Access.causeOf(await(future.handle((value, failure) -> failure))))
                .hasFieldOrPropertyWithValue("reason", reason);
    }
}
