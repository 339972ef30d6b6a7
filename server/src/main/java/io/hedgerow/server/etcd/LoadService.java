package io.hedgerow.server.etcd;

import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.server.proto.BeginLoadRequest;
import io.hedgerow.server.proto.BeginLoadResponse;
import io.hedgerow.server.proto.FinishLoadRequest;
import io.hedgerow.server.proto.FinishLoadResponse;
import io.hedgerow.server.proto.LoadPartRequest;
import io.hedgerow.server.proto.LoadPartResponse;
import io.hedgerow.server.rpc.Call;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Filling a new cluster from a backup or from etcd, with the source's revisions. */
record LoadService(Backend backend) {
    Service service() {
        return new Service("hedgerow.Load")
                .unary(
                        "BeginLoad",
                        BeginLoadRequest.getDefaultInstance(),
                        (call, request) -> begin(call),
                        "hedgerow/load/begin")
                .unary("LoadPart", LoadPartRequest.getDefaultInstance(), this::load, "hedgerow/load/part")
                .unary("FinishLoad", FinishLoadRequest.getDefaultInstance(), this::finish, "hedgerow/load/finish");
    }

    private CompletableFuture<BeginLoadResponse> begin(Call call) {
        return backend.store(call)
                .beginLoad()
                .thenApply(token -> BeginLoadResponse.newBuilder()
                        .setHeader(backend.header())
                        .setToken(token)
                        .build());
    }

    private CompletableFuture<LoadPartResponse> load(Call call, LoadPartRequest request) {
        List<Lease> leases = request.getPart().getLeasesList().stream()
                .map(lease -> new Lease(lease.getId(), Duration.ofMillis(lease.getMillis())))
                .toList();
        if (!leases.isEmpty()) backend.admission().requireRoomForLeases();
        var entries =
                request.getPart().getEntriesList().stream().map(Messages::entry).toList();
        return backend.admission()
                .write(() -> backend.store(call).load(request.getToken(), leases, entries))
                .thenApply(revision -> LoadPartResponse.newBuilder()
                        .setHeader(backend.header(revision))
                        .build());
    }

    private CompletableFuture<FinishLoadResponse> finish(Call call, FinishLoadRequest request) {
        KeyValueStore store = backend.store(call);
        long token = request.getToken();
        // An empty state changes nothing in a store that never had users, and so needs no higher format level.
        boolean keepsAccounts = !request.hasAuth()
                || (AuthStates.isEmpty(request.getAuth())
                        && !store.localAccounts().wereUsed());
        CompletableFuture<Long> finished = keepsAccounts
                ? store.finishLoad(token, request.getRevision())
                : backend.admission()
                        .writeAccounts(() ->
                                store.finishLoad(token, request.getRevision(), AuthStates.accounts(request.getAuth())));
        return finished.thenApply(revision -> FinishLoadResponse.newBuilder()
                .setHeader(backend.header(revision))
                .build());
    }
}
