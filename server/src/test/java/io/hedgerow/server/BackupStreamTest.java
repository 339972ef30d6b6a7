package io.hedgerow.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Metadata;
import io.hedgerow.kv.Replica;
import io.hedgerow.rocksdb.RocksEngine;
import io.hedgerow.server.etcd.Backend;
import io.hedgerow.server.etcd.Backups;
import io.hedgerow.server.http.Ports;
import io.hedgerow.server.memory.Memory;
import io.hedgerow.server.proto.SnapshotRequest;
import io.hedgerow.server.proto.SnapshotResponse;
import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.rpc.Code;
import io.hedgerow.server.rpc.GrpcCall;
import io.hedgerow.server.rpc.Method;
import io.hedgerow.testing.FreePorts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Snapshot calls that have been let in already, so that only the stream's own checks stand in their way. */
class BackupStreamTest {
    private final Ports ports = new Ports(Memory.ofHeap(), error -> {});
    private final int port = FreePorts.next();
    private final Grpc grpc = new Grpc(port);
    private final CompletableFuture<Call> ended = new CompletableFuture<>();
    private RunningNode node;
    private Backend backend;

    @BeforeEach
    void start(@TempDir Path dir) throws Exception {
        node = new LoneNode(dir).start(Replica.onDisk(RocksEngine::open));
        backend = node.backend().get(60, SECONDS);
    }

    @AfterEach
    void stop() {
        grpc.close();
        ports.close();
        node.close();
    }

    @Test
    void aCallerWhoWasLetInBeforeAuthWasOnGetsNoLaterState() throws Exception {
        serve(Duration.ofSeconds(60));
        try (var before = snapshot()) {
            assertThat(before.next().getBlob()).isNotEmpty();
        }

        LoneNode.enableAuth(backend.store());

        try (var after = snapshot()) {
            assertThatThrownBy(after::next).hasMessageContaining("user name is empty");
        }
    }

    @Test
    void itEndsIfItsClientStopsReadingButStaysConnected() throws Exception {
        storeMoreThanFitsInFlight();
        serve(Duration.ofMillis(300));

        try (var stalled = snapshot()) {
            assertThat(stalled.next().getRemainingBytes()).isPositive();

            assertThat(ended.get(20, SECONDS).outcome()).isEqualTo(Code.DEADLINE_EXCEEDED);
        }
    }

    @Test
    void itGoesOnEachTimeThatItsClientCatchesUp() throws Exception {
        storeMoreThanFitsInFlight();
        serve(Duration.ofSeconds(60));

        try (var stream = snapshot()) {
            long remaining = stream.next().getRemainingBytes();
            while (remaining > 0) remaining = stream.next().getRemainingBytes();

            assertThat(stream.next().getBlob()).as("the checksum").hasSize(32);
            assertThatThrownBy(stream::next).hasMessage("OK");
        }
    }

    private void storeMoreThanFitsInFlight() throws Exception {
        for (int key = 0; key < 16; key++)
            backend.store().put("k" + key, "v".repeat(1 << 20)).get(60, SECONDS);
    }

    private void serve(Duration patience) throws IOException {
        Method method = new Method(
                "test/Snapshot", List.of(), Method.Shape.SERVER_STREAM, SnapshotRequest.getDefaultInstance(), call -> {
                    call.onEnd(() -> ended.complete(call));
                    return Backups.stream(backend, call, patience);
                });
        ports.listen("127.0.0.1", port, null, exchange -> GrpcCall.start(exchange, method, 100));
    }

    private Grpc.Duplex<SnapshotResponse> snapshot() {
        return grpc.open("test/Snapshot", SnapshotResponse.getDefaultInstance(), new Metadata())
                .send(SnapshotRequest.newBuilder())
                .endRequests();
    }
}
