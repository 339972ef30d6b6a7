package io.hedgerow.compatibility;

import static org.awaitility.Awaitility.await;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.Txn;
import io.hedgerow.testing.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A server's directory, with the store's commands and accounts before and after a snapshot, and what etcdctl saved of it. */
record ServerRecording(Path kept, Path scratch) {
    static final long LOADED_LEASE = 5;
    private static final Duration LASTING = Duration.ofDays(365);
    /** The store logs the ages of leases every 30 s, and passes over those that are younger. */
    private static final Duration UNTIL_AGES_ARE_LOGGED = Duration.ofSeconds(75);

    void record() throws Exception {
        try (SoloServer server = new SoloServer(kept.resolve("data"));
                Client admin = Hedgerow.client(server.adminAddress).start()) {
            KeyValueStore store = server.store;
            long token = store.beginLoad().join();
            KeyValue loaded = new KeyValue(Bytes.of("loaded"), Bytes.of("elsewhere"), 3, 7, 2, LOADED_LEASE);
            store.load(token, List.of(new Lease(LOADED_LEASE, LASTING)), List.of(loaded))
                    .join();
            store.finishLoad(token, 10).join();
            use(store, "before/");
            store.compact(12).join();
            AccountsRecording.beforeTheSnapshot(server, scratch);
            admin.group("etcd").join().snapshot().join();
            use(store, "after/");
            store.compact(14).join();
            AccountsRecording.afterTheSnapshot(server, scratch);
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> server.ageOfLease(LOADED_LEASE).compareTo(UNTIL_AGES_ARE_LOGGED) > 0);

            Files.write(kept.resolve("contents.txt"), server.contents());
            Files.write(kept.resolve("history.txt"), server.history());
            Files.write(kept.resolve("accounts.txt"), AccountsRecording.describe(store.localAccounts()));
            Files.write(kept.resolve("tokens.txt"), AccountsRecording.describeTokens(store.localAccounts()));
            String saved = kept.resolve("keys.db").toString();
            Program.etcdctl(scratch, server.url, "--user", AccountsRecording.ROOT_LOGIN, "snapshot", "save", saved)
                    .awaitSuccess();
        }
    }

    private static void use(KeyValueStore store, String prefix) {
        store.put(prefix + "twice", "first").join();
        store.put(prefix + "twice", "zwölf").join();
        store.put(prefix + "gone/1", "").join();
        store.delete(Delete.of(KeyRange.prefix(prefix + "gone/")).returningPrevious())
                .join();
        Txn inner = Txn.when(Condition.hasValue(Bytes.of(prefix + "twice"), Bytes.of("first")))
                .then(Put.of(prefix + "branch", "wrong"))
                .otherwise(Put.of(prefix + "branch", "right"));
        store.txn(Txn.when(Condition.absent(Bytes.of(prefix + "gone/1"))).then(Get.prefix(prefix), inner))
                .join();

        store.leases().renew(leased(store, prefix + "leased", LASTING)).join();
        store.leases().revoke(leased(store, prefix + "revoked", LASTING)).join();
        leased(store, prefix + "expired", Duration.ofSeconds(2));
        await().until(() -> store.get(prefix + "expired").join().isEmpty());
        store.raiseAlarm(1).join();
        store.clearAlarm().join();
    }

    private static long leased(KeyValueStore store, String key, Duration timeToLive) {
        long lease = store.leases().grant(timeToLive).join().id();
        store.put(Put.of(key, "leased").withLease(lease)).join();
        return lease;
    }
}
