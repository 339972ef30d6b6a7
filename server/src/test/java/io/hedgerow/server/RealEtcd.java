package io.hedgerow.server;

import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.nio.file.Path;
import java.util.List;

/** A cluster of one real etcd. */
final class RealEtcd implements AutoCloseable {
    final String url;
    final Grpc grpc;
    private final Program process;

    RealEtcd(Path dir) {
        int port = FreePorts.next();
        String peer = "http://127.0.0.1:" + FreePorts.next();
        url = "http://127.0.0.1:" + port;
        process = Program.start(
                dir,
                List.of(
                        Program.find("etcd"),
                        "--data-dir",
                        "etcd" + port,
                        "--listen-client-urls",
                        url,
                        "--advertise-client-urls",
                        url,
                        "--listen-peer-urls",
                        peer,
                        "--initial-advertise-peer-urls",
                        peer,
                        "--initial-cluster",
                        "default=" + peer));
        process.awaitText("ready to serve client requests");
        grpc = new Grpc(port);
    }

    @Override
    public void close() {
        grpc.close();
        process.close();
    }
}
