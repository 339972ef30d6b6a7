package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.kv.Leases;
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
import java.util.concurrent.TimeUnit;

/** Granting, renewing, inspecting and revoking leases. */
record LeaseService(Backend backend) {
    private static final long MIN_TTL_SECONDS = 2;
    private static final long MAX_TTL_SECONDS = 9_000_000_000L;
    private static final int RENEWAL_BYTES = 512;
    private static final int RENEWAL_ATTEMPTS = 100;
    private static final long RENEWAL_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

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
                                (call, request) -> Service.reply(call, list(call)),
                                "lease/leases",
                                "kv/lease/leases")
                        .stream(
                                "LeaseKeepAlive",
                                Method.Shape.BOTH_STREAM,
                                LeaseKeepAliveRequest.getDefaultInstance(),
                                call -> new Renewals(backend, call),
                                "lease/keepalive");
    }

    private CompletableFuture<LeaseGrantResponse> grant(Call call, LeaseGrantRequest request) {
        if (request.getTTL() > MAX_TTL_SECONDS) throw Errors.TTL_TOO_LARGE;
        Duration life = Duration.ofSeconds(Math.max(MIN_TTL_SECONDS, request.getTTL()));
        return backend.grant(call, request.getID(), life)
                .thenApply(lease -> LeaseGrantResponse.newBuilder()
                        .setHeader(backend.header())
                        .setID(lease.id())
                        .setTTL(lease.timeToLive().toSeconds())
                        .build());
    }

    private CompletableFuture<LeaseRevokeResponse> revoke(Call call, LeaseRevokeRequest request) {
        return backend.admission()
                .write(() -> backend.store(call).leases().revoke(request.getID()))
                .thenApply(revision -> LeaseRevokeResponse.newBuilder()
                        .setHeader(backend.header(revision))
                        .build());
    }

    private CompletableFuture<Reply> timeToLive(Call call, LeaseTimeToLiveRequest request) {
        return backend.store(call)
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

    private CompletableFuture<Reply> list(Call call) {
        return backend.store(call)
                .leases()
                .list()
                .thenApply(leases -> Reply.listing(
                        LeaseLeasesResponse.newBuilder()
                                .setHeader(backend.header())
                                .build(),
                        LeaseLeasesResponse.LEASES_FIELD_NUMBER,
                        leases,
                        lease -> Reply.of(
                                LeaseStatus.newBuilder().setID(lease.id()).build())));
    }

    /**
     * One keep-alive stream. Its renewals go through the log side by side, and are answered in order. A lease that is
     * not renewed is lost, so they wait in no queue of writes, and do not depend on the memory that those may use up.
     */
    private static final class Renewals implements Call.Listener {
        private record Renewal(CompletableFuture<LeaseKeepAliveResponse> answer, boolean amongWatches) {}

        private final Backend backend;
        private final Call call;
        private final Queue<Renewal> pending = new ArrayDeque<>();
        private boolean requestsEnded;

        Renewals(Backend backend, Call call) {
            this.backend = backend;
            this.call = call;
        }

        @Override
        public void request(Message message) {
            boolean amongWatches = call.memory().tryTakeForWatch(RENEWAL_BYTES);
            if (!amongWatches) call.memory().takeForRequest(RENEWAL_BYTES);
            long id = ((LeaseKeepAliveRequest) message).getID();
            CompletableFuture<LeaseKeepAliveResponse> answer = renew(
                            backend.store(call).leases(), id, RENEWAL_ATTEMPTS)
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
            pending.add(new Renewal(answer, amongWatches));
            Service.then(call, answer, ready -> sendReady());
        }

        /** A node that is overloaded has room again as soon as one batch has applied. */
        private CompletableFuture<Lease> renew(Leases leases, long id, int attempts) {
            return leases.renew(id).exceptionallyCompose(failure -> {
                if (attempts == 1 || !Errors.is(Errors.TOO_MANY_REQUESTS, failure))
                    return CompletableFuture.failedFuture(failure);
                CompletableFuture<Boolean> paused = new CompletableFuture<>();
                call.exchange().schedule(RENEWAL_PAUSE_NANOS, () -> paused.complete(true));
                return paused.thenCompose(over -> renew(leases, id, attempts - 1));
            });
        }

        @Override
        public void requestsEnded() {
            requestsEnded = true;
            sendReady();
        }

        private void sendReady() {
            while (!pending.isEmpty()
                    && pending.element().answer().isDone()
                    && !pending.element().answer().isCompletedExceptionally()) {
                Renewal done = pending.remove();
                if (done.amongWatches()) call.memory().giveBackForWatch(RENEWAL_BYTES);
                else call.memory().giveBackForRequest(RENEWAL_BYTES);
                call.send(done.answer().join());
            }
            if (requestsEnded && pending.isEmpty()) call.finish();
        }
    }
}
