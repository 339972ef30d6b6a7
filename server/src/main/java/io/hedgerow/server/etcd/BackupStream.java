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
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One Snapshot call: etcd's snapshot file, made off the event loop and only as fast as the client takes it. */
final class BackupStream implements Call.Listener {
    /** A client that stops reading would otherwise pin the view and the scratch files for as long as it stays connected. */
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Backend backend;
    private final Call call;
    private final Duration patience;
    private volatile boolean ended;
    private CompletableFuture<Boolean> clientReads = new CompletableFuture<>();

    BackupStream(Backend backend, Call call, Duration patience) {
        this.backend = backend;
        this.call = call;
        this.patience = patience;
    }

    @Override
    public void request(Message message) {
        call.memory().takeForReply(SnapshotWriter.MEMORY_BYTES);
        // Stale, as in etcd: a backup is wanted most when the majority is gone.
        CompletableFuture<View> frozen = backend.store().view(Consistency.STALE);
        call.onEnd(() -> {
            ended = true;
            clientReads.complete(false);
            frozen.thenAccept(View::close);
        });
        Service.then(call, frozen, this::send);
    }

    @Override
    public void writable() {
        clientReads.complete(true);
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
            else awaitClient(() -> sendNext(file, response));
        });
    }

    private void awaitClient(Runnable resume) {
        if (ended) return;
        clientReads = new CompletableFuture<>();
        clientReads.completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS);
        Service.then(call, clientReads, reads -> {
            if (!reads) {
                throw Code.DEADLINE_EXCEEDED.because(
                        "hedgerow: the client took no more of the snapshot for " + patience.toSeconds() + " s");
            }
            resume.run();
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
