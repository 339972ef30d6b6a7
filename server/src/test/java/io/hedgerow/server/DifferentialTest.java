package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.hedgerow.server.config.Flag;
import io.hedgerow.server.dev.DevCluster;
import io.hedgerow.server.proto.AuthDisableRequest;
import io.hedgerow.server.proto.AuthEnableRequest;
import io.hedgerow.server.proto.AuthRoleDeleteRequest;
import io.hedgerow.server.proto.AuthUserDeleteRequest;
import io.hedgerow.server.proto.AuthUserGetRequest;
import io.hedgerow.server.proto.AuthUserListRequest;
import io.hedgerow.server.proto.AuthUserRevokeRoleRequest;
import io.hedgerow.server.proto.AuthenticateRequest;
import io.hedgerow.server.proto.AuthenticateResponse;
import io.hedgerow.server.proto.CompactionRequest;
import io.hedgerow.server.proto.CompactionResponse;
import io.hedgerow.server.proto.DeleteRangeResponse;
import io.hedgerow.server.proto.LeaseGrantRequest;
import io.hedgerow.server.proto.LeaseGrantResponse;
import io.hedgerow.server.proto.LeaseKeepAliveRequest;
import io.hedgerow.server.proto.LeaseKeepAliveResponse;
import io.hedgerow.server.proto.LeaseLeasesRequest;
import io.hedgerow.server.proto.LeaseLeasesResponse;
import io.hedgerow.server.proto.LeaseRevokeRequest;
import io.hedgerow.server.proto.LeaseRevokeResponse;
import io.hedgerow.server.proto.LeaseStatus;
import io.hedgerow.server.proto.LeaseTimeToLiveRequest;
import io.hedgerow.server.proto.LeaseTimeToLiveResponse;
import io.hedgerow.server.proto.PutRequest;
import io.hedgerow.server.proto.PutResponse;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.server.proto.ResponseHeader;
import io.hedgerow.server.proto.TxnRequest;
import io.hedgerow.server.proto.TxnResponse;
import io.hedgerow.server.proto.WatchCreateRequest;
import io.hedgerow.server.proto.WatchProgressRequest;
import io.hedgerow.server.proto.WatchRequest;
import io.hedgerow.server.proto.WatchResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The same random requests go to real etcd and, in turn, to every member of a Hedgerow cluster. The replies must agree. */
class DifferentialTest {
    private static final long SEED = Long.getLong("seed", 6);
    private static final int ROUNDS = Integer.getInteger("rounds", 8);
    private static final int STEPS_PER_ROUND = 80;
    private static final long BARRIER_ID = 1000;

    private final RandomRequests random = new RandomRequests(SEED);
    private final Set<String> errorsSeen = new TreeSet<>();
    private final List<Grpc> members = new ArrayList<>();
    private Grpc etcd;
    private int eventsSeen;

    @Test
    void repliesAndEventsAgree(@TempDir Path dir) throws Exception {
        try (RealEtcd real = new RealEtcd(dir);
                DevCluster cluster = DevCluster.start(dir, 0, Map.of(Flag.BCRYPT_COST, "4"))) {
            etcd = real.grpc;
            DevCluster.MEMBERS.forEach(
                    name -> members.add(new Grpc(cluster.clientUrl(name).port())));
            cluster.ready().get(60, TimeUnit.SECONDS);
            for (int round = 0; round < ROUNDS; round++) round();
            assertThat(errorsSeen).hasSizeGreaterThanOrEqualTo(11);
            new WithAuth().run();
        } finally {
            members.forEach(Grpc::close);
        }
        assertThat(eventsSeen).isGreaterThan(20 * ROUNDS);
    }

    private void round() {
        Grpc watched = anyMember();
        watched.all();
        try (Watching expected = new Watching(etcd);
                Watching actual = new Watching(watched)) {
            for (int count = 0; count < 8; count++) {
                WatchCreateRequest.Builder watch = random.watch();
                // The id of a watch that is cancelled for compaction is free again sooner than in etcd.
                if (watch.getStartRevision() != 0) watch.setWatchId(100 + count);
                assertThat(actual.create(watch)).as("seed %d: %s", SEED, watch).isEqualTo(expected.create(watch));
            }
            for (int step = 0; step < STEPS_PER_ROUND; step++) step();

            Map<Long, List<Object>> events = actual.drain(anyMember());
            assertSameEvents(events, expected.drainUntil(etcd, events));
            eventsSeen += events.values().stream().mapToInt(List::size).sum();
        }
        for (int count = 0; count < 3; count++) {
            compare(
                    "KV/Compact",
                    CompactionRequest.newBuilder()
                            .setRevision(random.revision() - 5)
                            .build(),
                    CompactionResponse.getDefaultInstance());
        }
    }

    private static void assertSameEvents(Map<Long, List<Object>> actual, Map<Long, List<Object>> expected) {
        assertThat(actual.keySet()).as("seed %d", SEED).isEqualTo(expected.keySet());
        expected.forEach((id, events) -> {
            List<Object> told = actual.get(id);
            for (int index = 0; index < Math.min(told.size(), events.size()); index++) {
                assertThat(told.get(index)).as("seed %d, watch %d", SEED, id).isEqualTo(events.get(index));
            }
            assertThat(told).as("seed %d, watch %d", SEED, id).hasSameSizeAs(events);
        });
    }

    private void step() {
        long lease = random.lease();
        switch (random.below(20)) {
            case 0, 1, 2, 3, 4 -> compare("KV/Put", random.put(), PutResponse.getDefaultInstance());
            case 5, 6, 7, 8 -> compare("KV/Range", random.range(), RangeResponse.getDefaultInstance());
            case 9 -> compare("KV/DeleteRange", random.delete(), DeleteRangeResponse.getDefaultInstance());
            case 10, 11 ->
                compare(
                        "Lease/LeaseGrant",
                        LeaseGrantRequest.newBuilder()
                                .setID(lease)
                                .setTTL(random.oneIn(8) ? 9_000_000_001L : 3600)
                                .build(),
                        LeaseGrantResponse.getDefaultInstance());
            case 12 ->
                compare(
                        "Lease/LeaseRevoke",
                        LeaseRevokeRequest.newBuilder().setID(lease).build(),
                        LeaseRevokeResponse.getDefaultInstance());
            case 13 -> {
                compare(
                        "Lease/LeaseTimeToLive",
                        LeaseTimeToLiveRequest.newBuilder()
                                .setID(lease)
                                .setKeys(random.oneIn(2))
                                .build(),
                        LeaseTimeToLiveResponse.getDefaultInstance());
                compare(
                        "Lease/LeaseLeases",
                        LeaseLeasesRequest.getDefaultInstance(),
                        LeaseLeasesResponse.getDefaultInstance());
                assertThat(renew(anyMember(), lease)).isEqualTo(renew(etcd, lease));
            }
            default -> compare("KV/Txn", random.txn(0), TxnResponse.getDefaultInstance());
        }
    }

    /** Returns whether the request succeeded. */
    private boolean compare(String method, Message request, Message response) {
        Object expected = outcome(etcd, method, request, response);
        Object actual = outcome(anyMember(), method, request, response);
        if (expected instanceof String error) errorsSeen.add(error);
        // When a transaction has several faults that show only as it runs, either may be named.
        if (request instanceof TxnRequest && isFoundLate(expected) && isFoundLate(actual)) return false;
        assertThat(actual).as("seed %d: %s %s", SEED, method, request).isEqualTo(expected);
        if (expected instanceof TxnResponse txn)
            random.sawRevision(txn.getHeader().getRevision());
        return expected instanceof Message;
    }

    private static boolean isFoundLate(Object outcome) {
        return outcome instanceof String error
                && error.matches(".*(key not found|lease not found|required revision).*");
    }

    private static Object outcome(Grpc server, String method, Message request, Message response) {
        try {
            return normal(server.call("etcdserverpb." + method, request, response));
        } catch (StatusRuntimeException refusal) {
            return refusal.getStatus().getCode() + " " + refusal.getStatus().getDescription();
        }
    }

    private static Message renew(Grpc server, long lease) {
        server.all();
        try (var stream = server.open(
                "etcdserverpb.Lease/LeaseKeepAlive", LeaseKeepAliveResponse.getDefaultInstance(), new Metadata())) {
            return withoutIdentity(
                    stream.send(LeaseKeepAliveRequest.newBuilder().setID(lease)).next());
        }
    }

    /** Removes what rightly differs: identities, the time that a lease has left, and orders that etcd leaves open. */
    private static Message normal(Message response) {
        Message plain = withoutIdentity(response);
        if (plain instanceof AuthenticateResponse signedIn)
            return signedIn.toBuilder().clearToken().build();
        if (plain instanceof LeaseTimeToLiveResponse lease) {
            var keys = lease.getKeysList().stream()
                    .sorted(ByteString.unsignedLexicographicalComparator())
                    .toList();
            return lease.toBuilder()
                    .setTTL(lease.getTTL() > 3000 ? 3600 : lease.getTTL())
                    .clearKeys()
                    .addAllKeys(keys)
                    .build();
        }
        if (plain instanceof LeaseLeasesResponse list) {
            return list.toBuilder()
                    .clearLeases()
                    .addAllLeases(list.getLeasesList().stream()
                            .sorted(Comparator.comparing(LeaseStatus::getID))
                            .toList())
                    .build();
        }
        return plain;
    }

    private static Message withoutIdentity(Message response) {
        FieldDescriptor field = response.getDescriptorForType().findFieldByName("header");
        long revision = ((ResponseHeader) response.getField(field)).getRevision();
        return response.toBuilder()
                .setField(
                        field, ResponseHeader.newBuilder().setRevision(revision).build())
                .build();
    }

    private Grpc anyMember() {
        return members.get(random.below(members.size()));
    }

    /** Manages users and roles, and calls as each user, with the token that each side gave. */
    private final class WithAuth {
        private final RandomAuthRequests requests = new RandomAuthRequests(random);
        private final Map<String, List<String>> tokens = new HashMap<>(Map.of("forger", List.of("a.1", "a.1")));
        private int allowed;

        void run() throws ReflectiveOperationException {
            manage(signInOf("root", "root"));
            for (Message step :
                    List.of(RandomAuthRequests.addUser("root", false), RandomAuthRequests.grantRole("root", "root"))) {
                manage(AuthEnableRequest.getDefaultInstance());
                manage(step);
            }
            manage(RandomAuthRequests.addUser("certified", true));
            for (String user : RandomAuthRequests.USERS) manage(RandomAuthRequests.addUser(user, false));
            for (int step = 0; step < STEPS_PER_ROUND; step++) manage(requests.management());
            manage(AuthEnableRequest.getDefaultInstance());
            for (String user : List.of("root", "nobody")) manage(signInOf(user, "wrong"));
            signIn("root");
            become("root");
            manage(AuthUserDeleteRequest.newBuilder().setName("root").build());
            manage(AuthRoleDeleteRequest.newBuilder().setRole("root").build());
            manage(AuthUserRevokeRoleRequest.newBuilder()
                    .setName("root")
                    .setRole("root")
                    .build());

            int rounds = ROUNDS / 2;
            for (int round = 0; round < rounds; round++) round();

            become("root");
            manage(AuthDisableRequest.getDefaultInstance());
            become("anonymous");
            for (int step = 0; step < STEPS_PER_ROUND / 4; step++) DifferentialTest.this.step();
            assertThat(allowed)
                    .as("calls on keys that a plain user was allowed")
                    .isGreaterThan(2 * rounds);
            assertThat(String.join("\n", errorsSeen))
                    .contains(
                            "permission denied",
                            "invalid auth token",
                            "user name is empty",
                            "invalid auth management",
                            "authentication failed",
                            "not enabled",
                            "role name already exists",
                            "is not granted");
        }

        private void round() throws ReflectiveOperationException {
            for (String user : RandomAuthRequests.USERS) signIn(user);
            become("root");
            for (Message grant : requests.someRights()) manage(grant);
            for (int step = 0; step < STEPS_PER_ROUND; step++) {
                if (random.oneIn(5)) {
                    become("root");
                    manage(requests.management());
                } else if (random.oneIn(10)) {
                    become(random.oneIn(2) ? "anonymous" : "forger");
                    // Of a missing user and a malformed request, etcd names the second.
                    compare(
                            "KV/Put",
                            PutRequest.newBuilder().setKey(Grpc.bytes("a")).build(),
                            PutResponse.getDefaultInstance());
                    manage(AuthUserListRequest.getDefaultInstance());
                } else {
                    stepAs(requests.oneOf(RandomAuthRequests.USERS));
                }
            }
        }

        private void stepAs(String user) throws ReflectiveOperationException {
            become(user);
            if (!manage(AuthUserGetRequest.newBuilder().setName(user).build())) return;
            boolean succeeded = switch (random.below(8)) {
                case 0, 1 -> compare("KV/Put", random.put(), PutResponse.getDefaultInstance());
                case 2, 3 ->
                    compare("KV/Range", RandomAuthRequests.inOrder(random::range), RangeResponse.getDefaultInstance());
                case 4 ->
                    compare(
                            "KV/DeleteRange",
                            RandomAuthRequests.inOrder(random::delete),
                            DeleteRangeResponse.getDefaultInstance());
                case 5 ->
                    compare("KV/Txn", RandomAuthRequests.inOrder(requests::txn), TxnResponse.getDefaultInstance());
                default -> {
                    manage(requests.management());
                    watch();
                    compare(
                            "Lease/LeaseGrant",
                            LeaseGrantRequest.newBuilder()
                                    .setID(random.lease())
                                    .setTTL(3600)
                                    .build(),
                            LeaseGrantResponse.getDefaultInstance());
                    compare(
                            "Lease/LeaseRevoke",
                            LeaseRevokeRequest.newBuilder()
                                    .setID(random.lease())
                                    .build(),
                            LeaseRevokeResponse.getDefaultInstance());
                    yield false;
                }
            };
            if (succeeded) allowed++;
        }

        private void watch() {
            WatchCreateRequest.Builder watch = RandomAuthRequests.inOrder(
                            () -> random.watch().build())
                    .toBuilder()
                    .clearStartRevision();
            // etcd 3.4.23 checks only the first key of a watch that has no end.
            if (watch.getRangeEnd().equals(Grpc.bytes("\0"))) watch.clearRangeEnd();
            Grpc member = anyMember();
            outcome(
                    member,
                    "Lease/LeaseLeases",
                    LeaseLeasesRequest.getDefaultInstance(),
                    LeaseLeasesResponse.getDefaultInstance());
            try (Watching expected = new Watching(etcd);
                    Watching actual = new Watching(member)) {
                assertThat(actual.create(watch)).as("seed %d: %s", SEED, watch).isEqualTo(expected.create(watch));
            }
        }

        private void signIn(String user) throws ReflectiveOperationException {
            become("root");
            if (!user.equals("root")) manage(RandomAuthRequests.addUser(user, false));
            become("anonymous");
            tokens.put(
                    user,
                    Stream.of(etcd, anyMember())
                            .map(server -> server.call(
                                            "etcdserverpb.Auth/Authenticate",
                                            signInOf(user, user),
                                            AuthenticateResponse.getDefaultInstance())
                                    .getToken())
                            .toList());
        }

        private static AuthenticateRequest signInOf(String user, String password) {
            return AuthenticateRequest.newBuilder()
                    .setName(user)
                    .setPassword(password)
                    .build();
        }

        private void become(String user) {
            List<String> theirs = tokens.getOrDefault(user, List.of("", ""));
            etcd.token = theirs.get(0);
            members.forEach(member -> member.token = theirs.get(1));
        }

        private boolean manage(Message request) throws ReflectiveOperationException {
            String type = request.getClass().getName();
            Object response = Class.forName(type.replace("Request", "Response"))
                    .getMethod("getDefaultInstance")
                    .invoke(null);
            return compare(
                    "Auth/" + type.replaceAll(".*\\.(Auth(?=User|Role))?|Request", ""), request, (Message) response);
        }
    }

    /** One stream's watches, and all that each was told, however it was batched. */
    private static final class Watching implements AutoCloseable {
        private final Grpc.Duplex<WatchResponse> stream;
        private final Map<Long, List<Object>> told = new TreeMap<>();

        Watching(Grpc server) {
            stream = server.watch();
        }

        Message create(WatchCreateRequest.Builder watch) {
            stream.send(WatchRequest.newBuilder().setCreateRequest(watch));
            return withoutIdentity(readUntil(WatchResponse::getCreated));
        }

        /** Hedgerow's answer on progress comes after every event up to its revision. */
        Map<Long, List<Object>> drain(Grpc writer) {
            endRound(writer);
            WatchRequest.Builder progress =
                    WatchRequest.newBuilder().setProgressRequest(WatchProgressRequest.getDefaultInstance());
            stream.send(progress);
            readUntil(response -> response.getWatchId() == -1);
            return told;
        }

        /** etcd 3.4 answers on progress too early, so this waits for as much as Hedgerow sent, and for any more. */
        Map<Long, List<Object>> drainUntil(Grpc writer, Map<Long, List<Object>> other) {
            endRound(writer);
            while (count(told) < count(other)) readUntil(response -> true);
            return told;
        }

        /** In etcd, a watch on the past is served by the same pass that brings all others up to date. */
        private void endRound(Grpc writer) {
            long revision = writer.put("a", "end of round");
            stream.send(WatchRequest.newBuilder()
                    .setCreateRequest(WatchCreateRequest.newBuilder()
                            .setKey(Grpc.bytes("a"))
                            .setStartRevision(revision)
                            .setWatchId(BARRIER_ID)));
            readUntil(response -> response.getWatchId() == BARRIER_ID && response.getEventsCount() > 0);
            told.remove(BARRIER_ID);
        }

        private static int count(Map<Long, List<Object>> told) {
            return told.values().stream().mapToInt(List::size).sum();
        }

        private WatchResponse readUntil(Predicate<WatchResponse> last) {
            while (true) {
                WatchResponse response = stream.next();
                List<Object> news = new ArrayList<>(response.getEventsList());
                if (response.getCompactRevision() != 0)
                    news.add("compacted at " + response.getCompactRevision() + ", canceled " + response.getCanceled());
                if (!news.isEmpty())
                    told.computeIfAbsent(response.getWatchId(), id -> new ArrayList<>())
                            .addAll(news);
                if (last.test(response)) return response;
            }
        }

        @Override
        public void close() {
            stream.close();
        }
    }
}
