package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.hedgerow.server.dev.DevCluster;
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
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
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
                DevCluster cluster = DevCluster.start(dir, 0, Map.of())) {
            etcd = real.grpc;
            DevCluster.MEMBERS.forEach(
                    name -> members.add(new Grpc(cluster.clientUrl(name).port())));
            cluster.ready().get(60, TimeUnit.SECONDS);
            for (int round = 0; round < ROUNDS; round++) round();
        } finally {
            members.forEach(Grpc::close);
        }
        assertThat(errorsSeen).hasSizeGreaterThanOrEqualTo(11);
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

    private void compare(String method, Message request, Message response) {
        Object expected = outcome(etcd, method, request, response);
        Object actual = outcome(anyMember(), method, request, response);
        if (expected instanceof String error) errorsSeen.add(error);
        // When a transaction has several faults that show only as it runs, either may be named.
        if (request instanceof TxnRequest && isFoundLate(expected) && isFoundLate(actual)) return;
        assertThat(actual).as("seed %d: %s %s", SEED, method, request).isEqualTo(expected);
        if (expected instanceof TxnResponse txn)
            random.sawRevision(txn.getHeader().getRevision());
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
