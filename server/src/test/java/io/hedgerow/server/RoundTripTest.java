package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.client.FileImport;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Keys;
import io.hedgerow.server.client.Loader;
import io.hedgerow.server.client.Login;
import io.hedgerow.server.proto.Event;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.LeaseGrantRequest;
import io.hedgerow.server.proto.LeaseGrantResponse;
import io.hedgerow.server.proto.LeaseLeasesRequest;
import io.hedgerow.server.proto.LeaseLeasesResponse;
import io.hedgerow.server.proto.LeaseStatus;
import io.hedgerow.server.proto.LeaseTimeToLiveRequest;
import io.hedgerow.server.proto.LeaseTimeToLiveResponse;
import io.hedgerow.server.proto.PutRequest;
import io.hedgerow.server.proto.PutResponse;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.server.proto.TxnRequest;
import io.hedgerow.server.proto.TxnResponse;
import io.hedgerow.server.proto.WatchRequest;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Snapshot files go from a real etcd to Hedgerow, and back. */
class RoundTripTest {
    private static final OptionalLong SAME_REVISION = OptionalLong.of(0);
    private static final Login ROOT = new Login("root", "secret");

    @TempDir
    Path dir;

    private record Contents(long revision, List<KeyValue> entries, Map<Long, String> leases) {}

    @Test
    void keysLeasesAndUsersGoThereAndBack() throws Exception {
        Contents contents;
        String accounts;
        try (RealEtcd etcd = new RealEtcd(dir)) {
            fillWithHistory(etcd.url);
            etcdctl(etcd.url, "user add root:secret", "user add ann:hers", "user add certified --no-password");
            etcdctl(etcd.url, "role add app", "role grant-permission app readwrite --prefix 1/");
            etcdctl(etcd.url, "role grant-permission app read --from-key 9", "user grant-role ann app", "auth enable");
            contents = contentsOf(etcd.url);
            accounts = accountsOf(etcd.url, "ann", "app");
            etcdctl(etcd.url, "snapshot save from-etcd");
        }
        try (Solo hedgerow = new Solo(dir)) {
            String url = hedgerow.url();
            assertThat(new FileImport(dir.resolve("from-etcd")).into(gateway(url), SAME_REVISION))
                    .isEqualTo(new Loader.Summary(contents.entries.size(), 3, contents.revision, 3, 2, true));
            assertThat(contentsOf(url)).isEqualTo(contents);
            assertThat(accountsOf(url, "ann", "app")).isEqualTo(accounts);
            assertMayWriteOnly(url, new Login("ann", "hers"), "1/");

            etcdctl(url, "user add bob:his", "role add new", "role grant-permission new write --prefix 2/");
            etcdctl(url, "user grant-role bob new", "put 3/3 again", "del --prefix 4/", "lease revoke 9");
            putWithLease(url, "later", 10);
            contents = contentsOf(url);
            accounts = accountsOf(url, "bob", "new");
            etcdctl(url, "snapshot save from-hedgerow");
        }
        try (RealEtcd etcd = restore("from-hedgerow", contents.revision)) {
            assertThat(contentsOf(etcd.url)).isEqualTo(contents);
            assertThat(accountsOf(etcd.url, "bob", "new")).isEqualTo(accounts);
            assertMayWriteOnly(etcd.url, new Login("ann", "hers"), "1/");
            assertMayWriteOnly(etcd.url, new Login("bob", "his"), "2/");
            assertCanBeEmptied(etcd.url);
        }
    }

    @Test
    void etcdKnowsWhatHistoryTheFileLacks() throws Exception {
        long revision;
        try (Solo hedgerow = new Solo(dir)) {
            etcdctl(
                    hedgerow.url(),
                    "snapshot save empty",
                    "put kept 1",
                    "put gone 2",
                    "del gone",
                    "snapshot save deleted");
            revision = hedgerow.grpc.all().getHeader().getRevision();
        }
        try (RealEtcd etcd = new RealEtcd(dir, dir.resolve("empty"))) {
            assertThat(etcd.grpc.put("first", "")).isEqualTo(2);
        }
        try (RealEtcd etcd = restore("deleted", revision);
                var watches = etcd.grpc.watch()) {
            assertThat(watches.send(watchFrom(revision)).next().getCreated()).isTrue();
            assertThat(watches.next().getEventsList()).singleElement().satisfies(event -> {
                assertThat(event.getType()).isEqualTo(Event.EventType.DELETE);
                assertThat(event.getKv().getKey()).isEqualTo(Grpc.bytes("gone"));
            });
            assertThat(watches.send(watchFrom(revision - 1)).next().getCreated())
                    .isTrue();
            assertThat(watches.next().getCompactRevision()).isEqualTo(revision);
        }
    }

    @Test
    void aRevisionThatNoKeyHasGoesThereAndBack() throws Exception {
        try (Solo old = new Solo(dir)) {
            etcdctl(old.url(), "put key value", "snapshot save old");
        }
        Contents contents;
        try (Solo moved = new Solo(dir)) {
            new FileImport(dir.resolve("old")).into(gateway(moved.url()), OptionalLong.empty());
            contents = contentsOf(moved.url());
            etcdctl(moved.url(), "snapshot save moved");
        }
        try (RealEtcd etcd = restore("moved", contents.revision);
                var watches = etcd.grpc.watch()) {
            assertThat(contentsOf(etcd.url)).isEqualTo(contents);
            etcdctl(etcd.url, "snapshot save again");
            assertThat(new FileImport(dir.resolve("again")).verify())
                    .isEqualTo(new Loader.Summary(1, 0, contents.revision, 0, 0, false));

            assertThat(watches.send(watchFrom(contents.revision)).next().getCreated())
                    .isTrue();
            assertThat(etcd.grpc.put("next", "")).isEqualTo(contents.revision + 1);
            assertThat(watches.next().getEventsList())
                    .map(event -> event.getKv().getKey())
                    .containsExactly(Grpc.bytes("next"));
        }
    }

    @Test
    void aLoadNeverTurnsAuthOff() throws Exception {
        try (Solo old = new Solo(dir)) {
            etcdctl(old.url(), "put key value", "user add ann:hers", "snapshot save open");
        }
        try (Solo guarded = new Solo(dir)) {
            etcdctl(guarded.url(), "user add root:secret", "auth enable");
            Path file = dir.resolve("open");
            assertThatThrownBy(() -> new FileImport(file).into(gateway(guarded.url()), SAME_REVISION))
                    .hasMessageContainingAll("would turn it off", "--drop-users-and-roles");
            new FileImport(file, true, false, warning -> {}).into(gateway(guarded.url()), SAME_REVISION);
            assertThat(contentsOf(guarded.url()).entries).hasSize(1);
            assertThatThrownBy(guarded.grpc::all).hasMessageContaining("user name is empty");
        }
    }

    private RealEtcd restore(String file, long revision) {
        assertThat(RealEtcd.offline(dir, "status", file, "--write-out=json"))
                .contains("\"revision\":" + revision + ",");
        return new RealEtcd(dir, dir.resolve(file));
    }

    /** Enough for a tree of three levels, with keys that were rewritten, deleted and made again around a compaction. */
    private void fillWithHistory(String url) throws IOException {
        Random random = new Random(1);
        for (int batch = 0; batch < 30; batch++) {
            TxnRequest.Builder txn = TxnRequest.newBuilder();
            for (int index = batch / 10; index < 100; index += 1 + batch / 10) {
                byte[] value = new byte[random.nextInt(index == 50 ? 50_000 : 1500)];
                random.nextBytes(value);
                txn.addSuccessBuilder()
                        .getRequestPutBuilder()
                        .setKey(Grpc.bytes(batch % 10 + "/" + index))
                        .setValue(ByteString.copyFrom(value));
            }
            gateway(url).call("kv/txn", txn.build(), TxnResponse.getDefaultInstance());
            if (batch == 12) etcdctl(url, "del --prefix 5/", "compact --physical 15");
        }
        for (long lease : List.of(9L, -5L, 11L)) putWithLease(url, "leased" + lease, lease);
        etcdctl(url, "del --prefix 7/", "del leased11");
    }

    private static void putWithLease(String url, String key, long lease) throws IOException {
        var grant = LeaseGrantRequest.newBuilder().setID(lease).setTTL(600 + lease);
        gateway(url).call("lease/grant", grant.build(), LeaseGrantResponse.getDefaultInstance());
        var put = PutRequest.newBuilder().setKey(Grpc.bytes(key)).setLease(lease);
        gateway(url).call("kv/put", put.build(), PutResponse.getDefaultInstance());
    }

    private static void assertMayWriteOnly(String url, Login user, String prefix) throws IOException {
        Keys keys = new Keys(gateway(url).as(user));
        keys.put(prefix + "by " + user, new byte[1]);
        assertThatThrownBy(() -> keys.put("other", new byte[1])).hasMessageContaining("permission denied");
        assertThatThrownBy(() -> new Keys(gateway(url).as(null)).put(prefix, new byte[1]))
                .hasMessageContaining("give --user");
    }

    /** This has bbolt merge and free the pages that Hedgerow laid out. Its own check must pass afterwards. */
    private void assertCanBeEmptied(String url) throws IOException {
        long revision = new Keys(gateway(url)).delete(KeyRange.ALL).getHeader().getRevision();
        etcdctl(url, "compact --physical " + revision, "snapshot save emptied");
        RealEtcd.offline(dir, "status", "emptied");
        assertThat(new FileImport(dir.resolve("emptied")).verify())
                .extracting(Loader.Summary::keys, Loader.Summary::revision)
                .containsExactly(0L, revision);
    }

    private static Contents contentsOf(String url) throws IOException {
        Gateway server = gateway(url);
        Map<Long, String> leases = new TreeMap<>();
        var list = server.call(
                "lease/leases", LeaseLeasesRequest.getDefaultInstance(), LeaseLeasesResponse.getDefaultInstance());
        for (LeaseStatus listed : list.getLeasesList()) {
            var request =
                    LeaseTimeToLiveRequest.newBuilder().setID(listed.getID()).setKeys(true);
            var lease = server.call("lease/timetolive", request.build(), LeaseTimeToLiveResponse.getDefaultInstance());
            leases.put(
                    listed.getID(),
                    lease.getGrantedTTL() + " s, "
                            + lease.getKeysList().stream()
                                    .map(ByteString::toStringUtf8)
                                    .toList());
        }
        RangeResponse all = new Keys(server).get(KeyRange.ALL, 0, 0);
        return new Contents(all.getHeader().getRevision(), all.getKvsList(), leases);
    }

    private String accountsOf(String url, String user, String role) {
        return etcdctl(url, "user list", "role list", "user get " + user, "role get " + role);
    }

    private static WatchRequest.Builder watchFrom(long revision) {
        WatchRequest.Builder request = WatchRequest.newBuilder();
        request.getCreateRequestBuilder()
                .setKey(Grpc.bytes("\0"))
                .setRangeEnd(Grpc.bytes("\0"))
                .setStartRevision(revision);
        return request;
    }

    /** Runs commands as root, which a server with auth off takes too, and returns what they print. */
    private String etcdctl(String url, String... commands) {
        StringBuilder printed = new StringBuilder();
        for (String command : commands)
            printed.append(Program.etcdctl(dir, url, ("--user=root:secret " + command).split(" ", -1))
                    .awaitSuccess());
        return printed.toString();
    }

    private static Gateway gateway(String url) throws IOException {
        return new Gateway(List.of(url), null, null, null).as(ROOT);
    }
}
