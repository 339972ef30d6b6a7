package io.hedgerow.server.etcd;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.hedgerow.kv.Claim;
import io.hedgerow.kv.Election;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.server.proto.CampaignRequest;
import io.hedgerow.server.proto.CampaignResponse;
import io.hedgerow.server.proto.LeaderKey;
import io.hedgerow.server.proto.LeaderRequest;
import io.hedgerow.server.proto.LeaderResponse;
import io.hedgerow.server.proto.LockRequest;
import io.hedgerow.server.proto.LockResponse;
import io.hedgerow.server.proto.ProclaimRequest;
import io.hedgerow.server.proto.ProclaimResponse;
import io.hedgerow.server.proto.ResignRequest;
import io.hedgerow.server.proto.ResignResponse;
import io.hedgerow.server.proto.UnlockRequest;
import io.hedgerow.server.proto.UnlockResponse;
import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.rpc.Code;
import io.hedgerow.server.rpc.Method;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Elections, and locks, which are elections with nothing to proclaim. */
record ElectionService(Backend backend) {
    /** The life of the lease that a contender gets if it brings none. */
    private static final Duration DEFAULT_LEASE = Duration.ofSeconds(60);

    /** Two watches, and the futures that join them. */
    private static final int CONTENDER_BYTES = 2048;

    Service locks() {
        return new Service("v3lockpb.Lock")
                .waiting("Lock", LockRequest.getDefaultInstance(), this::lock, "lock/lock")
                .unary("Unlock", UnlockRequest.getDefaultInstance(), this::unlock, "lock/unlock");
    }

    Service elections() {
        return new Service("v3electionpb.Election")
                        .waiting("Campaign", CampaignRequest.getDefaultInstance(), this::campaign, "election/campaign")
                        .unary("Proclaim", ProclaimRequest.getDefaultInstance(), this::proclaim, "election/proclaim")
                        .unary("Leader", LeaderRequest.getDefaultInstance(), this::leader, "election/leader")
                        .unary("Resign", ResignRequest.getDefaultInstance(), this::resign, "election/resign")
                        .stream(
                                "Observe",
                                Method.Shape.SERVER_STREAM,
                                LeaderRequest.getDefaultInstance(),
                                call -> new ObserveStream(backend, call),
                                "election/observe");
    }

    private void lock(Call call, LockRequest request) {
        contend(
                call,
                request.getName(),
                request.getLease(),
                ByteString.EMPTY,
                claim -> LockResponse.newBuilder()
                        .setHeader(backend.header())
                        .setKey(Messages.bytes(claim.key()))
                        .build());
    }

    private void campaign(Call call, CampaignRequest request) {
        contend(
                call,
                request.getName(),
                request.getLease(),
                request.getValue(),
                claim -> CampaignResponse.newBuilder()
                        .setHeader(backend.header())
                        .setLeader(LeaderKey.newBuilder()
                                .setName(request.getName())
                                .setKey(Messages.bytes(claim.key()))
                                .setRev(claim.revision())
                                .setLease(claim.lease()))
                        .build());
    }

    private void contend(Call call, ByteString name, long lease, ByteString value, Function<Claim, Message> response) {
        if (lease == 0) {
            Service.then(
                    call,
                    backend.grant(call, 0, DEFAULT_LEASE),
                    granted -> contend(call, name, granted.id(), value, response));
            return;
        }
        call.memory().settle(CONTENDER_BYTES + 2L * name.size());
        CompletableFuture<Claim> won = election(call, name).campaign(lease, Messages.bytes(value));
        call.onEnd(() -> won.cancel(false));
        Service.answer(call, won.thenApply(response));
    }

    private CompletableFuture<UnlockResponse> unlock(Call call, UnlockRequest request) {
        if (request.getKey().isEmpty()) throw Errors.EMPTY_KEY;
        return backend.store(call)
                .delete(Delete.of(KeyRange.key(Messages.bytes(request.getKey()))))
                .thenApply(deleted -> UnlockResponse.newBuilder()
                        .setHeader(backend.header(deleted.revision()))
                        .build());
    }

    private CompletableFuture<ProclaimResponse> proclaim(Call call, ProclaimRequest request) {
        return election(call, request.getLeader().getName())
                .proclaim(claim(request.getLeader()), Messages.bytes(request.getValue()))
                .handle((revision, failure) -> {
                    if (failure == null)
                        return ProclaimResponse.newBuilder()
                                .setHeader(backend.header(revision))
                                .build();
                    boolean deposed =
                            Errors.is(Errors.translate(new StoreException(StoreException.Reason.CLAIM_LOST)), failure);
                    throw deposed ? Code.UNKNOWN.because("election: not leader") : Errors.translate(failure);
                });
    }

    private CompletableFuture<LeaderResponse> leader(Call call, LeaderRequest request) {
        return backend.store(call)
                .get(election(call, request.getName()).leaderQuery())
                .thenApply(got -> LeaderResponse.newBuilder()
                        .setHeader(backend.header(got.revision()))
                        .setKv(Messages.entry(
                                got.first().orElseThrow(() -> Code.UNKNOWN.because("election: no leader"))))
                        .build());
    }

    private CompletableFuture<ResignResponse> resign(Call call, ResignRequest request) {
        return backend.store(call)
                .release(claim(request.getLeader()))
                .thenApply(revision -> ResignResponse.newBuilder()
                        .setHeader(backend.header(revision))
                        .build());
    }

    private Election election(Call call, ByteString name) {
        return backend.store(call).election(Messages.bytes(name));
    }

    private static Claim claim(LeaderKey leader) {
        if (leader.getKey().isEmpty()) throw Code.UNKNOWN.because("\"leader\" field must be provided");
        return new Claim(Messages.bytes(leader.getKey()), leader.getRev(), leader.getLease());
    }
}
