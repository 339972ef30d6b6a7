package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.api.Consistency;
import io.hedgerow.kv.model.Lease;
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
import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.rpc.Method;
import io.hedgerow.server.rpc.Reply;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** Granting, renewing, inspecting and revoking leases. */
record LeaseService(Backend backend) {
    private static final long MIN_TTL_SECONDS = 2;
    private static final long MAX_TTL_SECONDS = 9_000_000_000L;
    private static final int RENEWAL_BYTES = 512;

    Service service() {
        return new Service("etcdserverpb.Lease")
                        .unary("LeaseGrant", LeaseGrantRequest.getDefaultInstance(), this::grant, "lease/grant")
                        .unary(
                                "LeaseRevoke",
                                LeaseRevokeRequest.getDefaultInstance(),
                                this::revoke,
                                "lease/revoke",
                                "kv/lease/revoke")
                        .waiting(
                                "LeaseTimeToLive",
                                LeaseTimeToLiveRequest.getDefaultInstance(),
                                (call, request) -> Service.reply(call, timeToLive(call, request)),
                                "lease/timetolive",
                                "kv/lease/timetolive")
                        .waiting(
                                "LeaseLeases",
                                LeaseLeasesRequest.getDefaultInstance(),
                                (call, request) -> Service.reply(call, list()),
                                "lease/leases",
                                "kv/lease/leases")
                        .stream(
                                "LeaseKeepAlive",
                                Method.Shape.BOTH_STREAM,
                                LeaseKeepAliveRequest.getDefaultInstance(),
                                call -> new Renewals(backend, call),
                                "lease/keepalive");
    }

    private CompletableFuture<LeaseGrantResponse> grant(LeaseGrantRequest request) {
        if (request.getTTL() > MAX_TTL_SECONDS) throw Errors.TTL_TOO_LARGE;
        Duration life = Duration.ofSeconds(Math.max(MIN_TTL_SECONDS, request.getTTL()));
        return backend.grant(request.getID(), life)
                .thenApply(lease -> LeaseGrantResponse.newBuilder()
                        .setHeader(backend.header())
                        .setID(lease.id())
                        .setTTL(lease.timeToLive().toSeconds())
                        .build());
    }

    private CompletableFuture<LeaseRevokeResponse> revoke(LeaseRevokeRequest request) {
        return backend.admission()
                .write(() -> backend.store().leases().revoke(request.getID()))
                .thenApply(revision -> LeaseRevokeResponse.newBuilder()
                        .setHeader(backend.header(revision))
                        .build());
    }

    private CompletableFuture<Reply> timeToLive(Call call, LeaseTimeToLiveRequest request) {
        return backend.store()
                .leases()
                .status(request.getID(), request.getKeys(), call.memory().forReplies())
                .thenApply(found -> {
                    var response = LeaseTimeToLiveResponse.newBuilder()
                            .setHeader(backend.header())
                            .setID(request.getID());
                    if (found.isEmpty()) return Reply.of(response.setTTL(-1).build());
                    Lease.Status status = found.get();
                    response.setTTL(status.remaining().toSeconds())
                            .setGrantedTTL(status.lease().timeToLive().toSeconds());
                    if (!request.getKeys()) return Reply.of(response.build());
                    return Reply.listing(
                            response.build(),
                            LeaseTimeToLiveResponse.KEYS_FIELD_NUMBER,
                            status.keys(),
                            key -> new Reply.Blob(Messages.bytes(key)));
                });
    }

    private CompletableFuture<Reply> list() {
        return backend.store().view(Consistency.LINEARIZABLE).thenApply(view -> {
            try (view) {
                return Reply.listing(
                        LeaseLeasesResponse.newBuilder()
                                .setHeader(backend.header(view.revision()))
                                .build(),
                        LeaseLeasesResponse.LEASES_FIELD_NUMBER,
                        view.leases(),
                        lease -> Reply.of(
                                LeaseStatus.newBuilder().setID(lease.id()).build()));
            }
        });
    }

    /** One keep-alive stream. Its renewals go through the log side by side, and are answered in order. */
    private static final class Renewals implements Call.Listener {
        private final Backend backend;
        private final Call call;
        private final Queue<CompletableFuture<LeaseKeepAliveResponse>> pending = new ArrayDeque<>();
        private boolean requestsEnded;

        Renewals(Backend backend, Call call) {
            this.backend = backend;
            this.call = call;
        }

        @Override
        public void request(Message message) {
            call.memory().takeForRequest(RENEWAL_BYTES);
            long id = ((LeaseKeepAliveRequest) message).getID();
            CompletableFuture<LeaseKeepAliveResponse> answer = backend.store()
                    .leases()
                    .renew(id)
                    .handle((lease, failure) -> {
                        if (failure != null && !Errors.is(Errors.LEASE_NOT_FOUND, failure))
                            throw Errors.translate(failure);
                        long seconds = failure == null ? lease.timeToLive().toSeconds() : 0;
                        return LeaseKeepAliveResponse.newBuilder()
                                .setHeader(backend.header())
                                .setID(id)
                                .setTTL(seconds)
                                .build();
                    });
            pending.add(answer);
            Service.then(call, answer, ready -> sendReady());
        }

        @Override
        public void requestsEnded() {
            requestsEnded = true;
            sendReady();
        }

        private void sendReady() {
            while (!pending.isEmpty()
                    && pending.element().isDone()
                    && !pending.element().isCompletedExceptionally()) {
                call.memory().giveBackForRequest(RENEWAL_BYTES);
                call.send(pending.remove().join());
            }
            if (requestsEnded && pending.isEmpty()) call.finish();
        }
    }
}
