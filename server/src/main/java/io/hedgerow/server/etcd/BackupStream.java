package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.api.Consistency;
import io.hedgerow.kv.View;
import io.hedgerow.server.proto.SnapshotResponse;
import io.hedgerow.server.rpc.Call;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One Snapshot call: a backup file, made off the event loop and only as fast as the client takes it. */
final class BackupStream implements Call.Listener {

    private final Backend backend;
    private final Call call;
    private @Nullable Runnable paused;

    BackupStream(Backend backend, Call call) {
        this.backend = backend;
        this.call = call;
    }

    @Override
    public void request(Message message) {
        // A page of entries, a part, and the file's copy of it.
        call.memory().takeForReply(3L * BackupFile.PART_BYTES);
        // Stale, as in etcd: a backup is wanted most when the majority is gone.
        CompletableFuture<View> frozen = backend.store().view(Consistency.STALE);
        call.onEnd(() -> frozen.thenAccept(View::close));
        Service.then(
                call,
                frozen,
                view -> sendNext(
                        new BackupFile.Writer(view),
                        SnapshotResponse.newBuilder()
                                .setHeader(backend.header(view.revision()))
                                .setVersion(Backend.ETCD_VERSION)));
    }

    @Override
    public void writable() {
        Runnable resume = paused;
        paused = null;
        if (resume != null) resume.run();
    }

    private void sendNext(BackupFile.Writer file, SnapshotResponse.Builder response) {
        Service.then(call, CompletableFuture.supplyAsync(file::next, backend.backups()), blob -> {
            if (blob.isEmpty()) {
                call.finish();
                return;
            }
            call.send(response.setBlob(blob).build());
            if (call.isWritable()) sendNext(file, response);
            else paused = () -> sendNext(file, response);
        });
    }
}
