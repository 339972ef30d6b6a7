package io.hedgerow.server.etcd;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Group;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.server.proto.ResponseHeader;
import io.hedgerow.server.rpc.Call;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * The running member that the services work on.
 *
 * @param backups where the parts of backups are read, which may wait for the disk
 * @param dataDir where a backup may keep scratch files
 */
public record Backend(
        Cluster cluster,
        long clusterId,
        long memberId,
        Group group,
        KeyValueStore store,
        Admission admission,
        Executor backups,
        ApiSettings settings,
        Path dataDir) {
    /** The release of etcd whose behaviour is followed. Kubernetes turns features on and off by it. */
    public static final String ETCD_VERSION = "3.5.32";

    /** Clients shun a member whose term is below one they have seen, and most protocols have no terms: so it is fixed. */
    static final long TERM = 1;

    /** The store, with the rights of a call's caller. */
    KeyValueStore store(Call call) {
        return store.as(call.caller());
    }

    ResponseHeader header(long revision) {
        return ResponseHeader.newBuilder()
                .setClusterId(clusterId)
                .setMemberId(memberId)
                .setRevision(revision)
                .setRaftTerm(TERM)
                .build();
    }

    ResponseHeader header() {
        return header(store.localSummary().revision());
    }

    /** Makes a write. If it finds the quota spent it raises the alarm, so that it stays refused until an operator has made room. */
    <T> CompletableFuture<T> write(Supplier<CompletableFuture<T>> write) {
        return admission.write(() -> alarmWhenFull(write.get()));
    }

    CompletableFuture<Lease> grant(Call call, long id, Duration timeToLive) {
        admission.requireRoomForLeases();
        return write(() -> store(call).leases().grant(id, timeToLive));
    }

    private <T> CompletableFuture<T> alarmWhenFull(CompletableFuture<T> write) {
        return write.exceptionallyCompose(failure -> {
            if (!Errors.is(Errors.NO_SPACE, failure) || store.localSummary().alarm() != 0) return write;
            return store.as(Caller.OWNER).raiseAlarm(memberId).thenCompose(raised -> write);
        });
    }
}
