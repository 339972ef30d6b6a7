package io.hedgerow.server.etcd;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.hedgerow.api.Consistency;
import io.hedgerow.kv.View;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.SnapshotResponse;
import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.rpc.Code;
import io.hedgerow.server.snapshot.ScratchFile;
import io.hedgerow.server.snapshot.SnapshotWriter;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One Snapshot call: etcd's snapshot file, made off the event loop and only as fast as the client takes it. */
final class BackupStream implements Call.Listener {
    private final Backend backend;
    private final Call call;
    private volatile boolean ended;
    private @Nullable Runnable paused;

    BackupStream(Backend backend, Call call) {
        this.backend = backend;
        this.call = call;
    }

    @Override
    public void request(Message message) {
        call.memory().takeForReply(SnapshotWriter.MEMORY_BYTES);
        // Stale, as in etcd: a backup is wanted most when the majority is gone.
        CompletableFuture<View> frozen = backend.store().view(Consistency.STALE);
        call.onEnd(() -> {
            ended = true;
            frozen.thenAccept(View::close);
        });
        Service.then(call, frozen, this::send);
    }

    @Override
    public void writable() {
        Runnable resume = paused;
        paused = null;
        if (resume != null) resume.run();
    }

    private void send(View view) {
        // The view may be newer than the accounts by which the call was let in.
        view.accounts().requireRoot(call.caller());
        SnapshotResponse.Builder response = SnapshotResponse.newBuilder()
                .setHeader(backend.header(view.revision()))
                .setVersion(Backend.ETCD_VERSION);
        CompletableFuture<SnapshotWriter> file = CompletableFuture.supplyAsync(() -> prepare(view), backend.backups());
        call.onEnd(() -> file.thenAcceptAsync(SnapshotWriter::close, backend.backups()));
        Service.then(call, file, prepared -> {
            call.memory().takeForReply(prepared.largestNodeBytes());
            sendNext(prepared, response);
        });
    }

    private SnapshotWriter prepare(View view) {
        try {
            return new SnapshotWriter(
                    new Frozen(view, () -> ended), List.of(backend.dataDir(), ScratchFile.systemDirectory()));
        } catch (IOException noRoom) {
            throw Code.RESOURCE_EXHAUSTED.because(
                    "hedgerow: to sort the snapshot's keys, this member " + noRoom.getMessage());
        }
    }

    private void sendNext(SnapshotWriter file, SnapshotResponse.Builder response) {
        CompletableFuture<ByteString> piece = CompletableFuture.supplyAsync(file::next, backend.backups());
        Service.then(call, piece, blob -> {
            if (blob.isEmpty()) {
                call.finish();
                return;
            }
            call.send(response.setBlob(blob).setRemainingBytes(file.remaining()).build());
            if (call.isWritable()) sendNext(file, response);
            else paused = () -> sendNext(file, response);
        });
    }

    /** A view in etcd's types. Its outline stops once it is abandoned, since other backups wait for the thread. */
    record Frozen(View view, BooleanSupplier abandoned) implements SnapshotWriter.Source {
        @Override
        public long revision() {
            return view.revision();
        }

        @Override
        public AuthState auth() {
            return AuthStates.of(view);
        }

        @Override
        public List<Lease> leases() {
            return view.leases();
        }

        @Override
        public void outline(Consumer<SnapshotWriter.Outline> visitor) {
            view.outline(version -> {
                if (abandoned.getAsBoolean()) throw Errors.STOPPED;
                visitor.accept(new SnapshotWriter.Outline(
                        Messages.entry(version.bare()), version.valueLength(), version.index()));
            });
        }

        @Override
        public KeyValue entry(long modRevision, long index) {
            return Messages.entry(view.entry(modRevision, index));
        }
    }
}
