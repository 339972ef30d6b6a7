package io.hedgerow.kv;

import static io.hedgerow.kv.auth.Permission.Type.READ;
import static io.hedgerow.kv.auth.Permission.Type.READ_WRITE;
import static io.hedgerow.kv.auth.Permission.Type.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.StateMachine;
import io.hedgerow.kv.auth.AccountChange;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.auth.Permission;
import io.hedgerow.kv.auth.User;
import io.hedgerow.kv.internal.Command;
import io.hedgerow.kv.internal.codec.AccountFormat;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Users and roles in a replicated store. */
class AccountsTest {
    private static final Caller ROOT = Caller.named("root");
    private static final Caller ANN = Caller.named("ann");

    private SimulatedStores stores;

    /** Ann may read and write under own/, read under read/, and write under write/. */
    private void start(long seed, boolean onDisk) {
        stores = new SimulatedStores(seed, GroupOptions.of("kv"), onDisk);
        change(AccountChange.addUser("root", Bytes.of("hash")));
        change(AccountChange.grantRole("root", "root"));
        change(AccountChange.addUser("ann", Bytes.of("other hash")));
        change(AccountChange.addRole("app"));
        change(AccountChange.grantRole("ann", "app"));
        change(AccountChange.grantPermission("app", Permission.on(READ_WRITE, KeyRange.prefix("own/"))));
        change(AccountChange.grantPermission("app", Permission.on(READ, KeyRange.prefix("read/"))));
        change(AccountChange.grantPermission("app", Permission.on(WRITE, KeyRange.prefix("write/"))));
        change(AccountChange.enable(Bytes.of("secret")));
        stores.open().forEach(store -> stores.await(store.accounts()));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void aRevokedRightStopsEveryWriteThatIsOrderedAfterItOnEveryMember(long seed) {
        start(seed, seed % 2 == 0);
        List<CompletableFuture<Put.Result>> puts = new ArrayList<>();
        CompletableFuture<Long> revoked = null;
        for (int step = 0; step < 400; step++) {
            puts.add(stores.open().get(step % 3).as(ANN).put("own/" + step, "v"));
            if (step == 150) revoked = stores.on("b").as(ROOT).change(AccountChange.revokeRole("ann", "app"));
            stores.cluster.runFor(Duration.ofNanos(100_000));
        }
        long revisionThen = stores.await(revoked);

        assertThat(puts.stream().map(this::refusalOf).distinct())
                .containsExactlyInAnyOrder(null, Reason.PERMISSION_DENIED);
        for (KeyValueStore store : stores.open())
            assertThat(stores.await(store.as(ROOT).get(Get.prefix("own/"))).revision())
                    .isEqualTo(revisionThen);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theySurviveRestartsAndCatchingUpAndAreNoKeys(boolean onDisk) {
        start(5, onDisk);
        stores.crash("c");
        change(AccountChange.revokePermission("app", Bytes.of("read/"), Bytes.of("read0")));
        Bytes expected = AccountFormat.encode(stores.on("a").localAccounts());
        // Enough for the log to be trimmed, so that the accounts can come only from a snapshot.
        for (int count = 0; count < 400; count++) stores.await(as(ANN).put("own/k", "x".repeat(1000)));
        stores.cluster.runFor(Duration.ofSeconds(30));
        assertThat(stores.await(stores.cluster
                                .member("a")
                                .group(SimulatedStores.GROUP)
                                .status())
                        .firstKeptPosition())
                .isGreaterThan(20);
        stores.start("c");
        stores.cluster.runFor(Duration.ofSeconds(5));
        SimulatedStores.MEMBERS.forEach(stores::crash);
        SimulatedStores.MEMBERS.forEach(stores::start);
        stores.cluster.runFor(Duration.ofSeconds(5));

        for (KeyValueStore store : stores.open()) {
            assertThat(AccountFormat.encode(stores.await(store.accounts()))).isEqualTo(expected);
            assertThat(refusalOf(store.as(ANN).get("read/k"))).isEqualTo(Reason.PERMISSION_DENIED);
            assertThat(refusalOf(store.put("own/k", "v"))).isEqualTo(Reason.ANONYMOUS);
            assertThat(stores.await(store.as(ROOT).get(Get.of(KeyRange.ALL))).entries())
                    .extracting(entry -> entry.key().toString())
                    .containsExactly("own/k");
            assertThat(store.localSummary().revision()).isEqualTo(401);
        }
    }

    @Test
    void replicasWhoseAccountsDifferHaveDifferentDigests() {
        assertThat(Stream.of("ann", "bob", "ann")
                        .map(AccountsTest::digestWithRole)
                        .distinct())
                .hasSize(2);
    }

    private static long digestWithRole(String role) {
        try (Replica replica = new Replica()) {
            StateMachine machine = replica.newMachine();
            machine.apply(
                    ByteBuffer.wrap(Command.change(AccountChange.addRole(role)).bytes()), null);
            return machine.digest().orElseThrow();
        }
    }

    @Test
    void anOperationNeedsTheRightToAllThatItCouldShowOrChangeHoweverDeepItLies() {
        start(6, true);
        long foreign = leaseWith("own/1", "secret");
        List<Op> allowed = List.of(
                Get.prefix("read/"),
                Put.of("write/k", "v"),
                Put.of("own/k", "v").returningPrevious(),
                Delete.of(KeyRange.prefix("write/")));
        List<Op> denied = List.of(
                Get.key("write/k"),
                Get.of(new KeyRange(Bytes.of("own/"), null)),
                Put.of("read/k", "v"),
                Put.of("write/k", "v").returningPrevious(),
                Put.of("own/k", "v").withLease(foreign),
                Delete.of(KeyRange.prefix("own")),
                Delete.of(KeyRange.key("write/k")).returningPrevious(),
                Txn.when(Condition.hasValue(Bytes.of("secret"), Bytes.EMPTY)));

        for (Op op : Stream.concat(allowed.stream(), denied.stream()).toList()) {
            for (Op form : List.of(
                    op,
                    Txn.when().then(Txn.when().then(op)),
                    Txn.when().then(Put.of("own/t", "v")).otherwise(op))) {
                assertThat(refusalOf(as(ANN).execute(form, Consistency.STALE)))
                        .as("%s", form)
                        .isEqualTo(denied.contains(op) ? Reason.PERMISSION_DENIED : null);
            }
        }
    }

    @Test
    void aLeaseCountsAsItsKeysAndExpiresWithNobodysRights() {
        start(7, false);
        long own = leaseWith("own/1", "own/2", "write/1");
        long shared = leaseWith("own/3", "read/1");
        Leases leases = as(ANN).leases();

        assertThat(Stream.of(leases.renew(own), leases.status(shared), leases.status(own, false, Allowance.standard()))
                        .map(this::refusalOf))
                .containsOnlyNulls();
        assertThat(Stream.of(leases.renew(shared), leases.revoke(shared), leases.status(own), leases.list())
                        .map(this::refusalOf))
                .containsOnly(Reason.PERMISSION_DENIED);
        stores.await(leases.revoke(own));
        assertThat(stores.await(leases.list())).hasSize(1);

        stores.on("b").keepHistoryFor(Duration.ofSeconds(10));
        stores.cluster.runFor(Duration.ofSeconds(70));
        assertThat(stores.await(leases.list())).isEmpty();
        assertThat(stores.on("a").localSummary().compactedRevision()).isPositive();
    }

    @Test
    void everyOtherCommandIsRootsAndAnOldTokenIsNobodys() {
        start(8, false);
        KeyValueStore ann = as(ANN);
        assertThat(Stream.of(
                                ann.compact(1),
                                ann.raiseAlarm(1),
                                ann.beginLoad(),
                                ann.load(1, List.of(), List.of()),
                                ann.finishLoad(1, 1),
                                ann.finishLoad(1, 1, Accounts.NONE),
                                ann.change(AccountChange.disable()))
                        .map(this::refusalOf))
                .containsOnly(Reason.PERMISSION_DENIED);

        KeyValueStore signedIn = as(new Caller(ANN.user(), ann.localAccounts().revision()));
        change(AccountChange.addRole("unrelated"));
        assertThat(refusalOf(signedIn.put("own/k", "v"))).isNull();
        change(AccountChange.setPassword("ann", Bytes.of("new")));
        assertThat(refusalOf(signedIn.put("own/k", "v"))).isEqualTo(Reason.TOKEN_OBSOLETE);
        assertThat(refusalOf(as(new Caller(ANN.user(), 1000)).put("own/k", "v")))
                .isEqualTo(Reason.TOKEN_OBSOLETE);
        assertThat(refusalOf(ann.put("own/k", "v"))).isNull();
    }

    @Test
    void aLoadKeepsThemUntilItEndsAndThenReplacesThemWithTheKeys() {
        start(9, true);
        Caller oldRoot = new Caller(ROOT.user(), as(ROOT).localAccounts().revision());
        long token = stores.await(as(ROOT).beginLoad());
        stores.await(
                as(ROOT).load(token, List.of(), List.of(new KeyValue(Bytes.of("own/k"), Bytes.EMPTY, 2, 2, 1, 0))));
        assertThat(stores.await(stores.on("b").accounts()).users()).hasSize(2);
        User root = new User(Accounts.ROOT, Bytes.EMPTY, true, List.of(Accounts.ROOT), 0);
        Accounts loaded = new Accounts(true, 3, 0, Bytes.of("new"), List.of(root), List.of());

        assertThat(refusalOf(as(ROOT).finishLoad(token, 1, loaded))).isEqualTo(Reason.MALFORMED);
        assertThat(as(ROOT).localAccounts().users()).hasSize(2);
        stores.await(as(ROOT).finishLoad(token, 2, loaded));

        assertThat(refusalOf(as(ANN).get("own/k"))).isEqualTo(Reason.PERMISSION_DENIED);
        assertThat(refusalOf(as(oldRoot).get("own/k"))).isEqualTo(Reason.TOKEN_OBSOLETE);
        assertThat(stores.await(as(ROOT).get("own/k"))).isPresent();
    }

    @Test
    void aRefusalForCostTellsNothingOfKeysThatTheCallerMayNotRead() {
        start(11, true);
        stores.await(as(ROOT).put("secret", "x".repeat(10_000)));
        Txn probe = new Txn(List.of(), List.of(Put.of("own/k", "v"), Get.of(KeyRange.key("secret"))), List.of());

        assertThat(refusalOf(as(ROOT).execute(probe, Consistency.LINEARIZABLE, Allowance.of(5_000))))
                .isEqualTo(Reason.REPLY_TOO_LARGE);
        assertThat(refusalOf(as(ANN).execute(probe, Consistency.LINEARIZABLE, Allowance.of(5_000))))
                .isEqualTo(Reason.PERMISSION_DENIED);
    }

    @Test
    void aTokenFromAfterABackupStaysObsoleteInTheRestoredStore() throws IOException {
        try (Replica original = new Replica();
                Replica restored = new Replica()) {
            StateMachine machine = original.newMachine();
            for (AccountChange change : List.of(
                    AccountChange.addUser("root", Bytes.of("hash")),
                    AccountChange.grantRole("root", "root"),
                    AccountChange.enable(Bytes.of("secret")))) {
                machine.apply(ByteBuffer.wrap(Command.change(change).bytes()), null);
            }
            ByteArrayOutputStream backup = new ByteArrayOutputStream();
            machine.snapshot().writeTo(backup);
            long revisionOfNextChange = 4;

            StateMachine copy = restored.newMachine();
            copy.restoreFromBackup(new ByteArrayInputStream(backup.toByteArray()), revision -> 1_000);
            assertThat(addsRole(copy, ROOT, "first")).isTrue();
            assertThat(addsRole(copy, new Caller(ROOT.user(), revisionOfNextChange), "second"))
                    .isFalse();
        }
    }

    private static boolean addsRole(StateMachine machine, Caller caller, String role) {
        byte[] command = Command.change(AccountChange.addRole(role)).bytesFrom(caller);
        return machine.apply(ByteBuffer.wrap(command), null)[0] != 0;
    }

    @Test
    void theirSizeIsLimitedButNotByTheQuota() {
        start(10, false);
        stores.await(as(ROOT).raiseAlarm(1));
        for (int count = 0; count < 4; count++) change(AccountChange.addRole(count + "x".repeat(500_000)));
        assertThat(refusalOf(as(ROOT).change(AccountChange.addRole("x".repeat(500_000)))))
                .isEqualTo(Reason.ACCOUNTS_FULL);
        change(AccountChange.revokeRole("ann", "app"));
    }

    private long leaseWith(String... keys) {
        long id = stores.await(as(ANN).leases().grant(Duration.ofMinutes(1))).id();
        for (String key : keys) stores.await(as(ROOT).put(Put.of(key, "v").withLease(id)));
        return id;
    }

    private KeyValueStore as(Caller caller) {
        return stores.on("a").as(caller);
    }

    private void change(AccountChange change) {
        stores.await(as(ROOT).change(change));
    }

    private Reason refusalOf(CompletableFuture<?> call) {
        return stores.await(call.handle(
                (done, failure) -> failure == null ? null : ((StoreException) Access.causeOf(failure)).reason()));
    }
}
