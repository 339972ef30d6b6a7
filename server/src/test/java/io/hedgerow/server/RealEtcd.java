package io.hedgerow.server;

import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster of one real etcd. */
final class RealEtcd implements AutoCloseable {
    final String url;
    final Grpc grpc;
    private final Program process;

    RealEtcd(Path dir) {
        this(dir, null);
    }

    /** Starts from a snapshot file, if there is one. */
    RealEtcd(Path dir, @Nullable Path snapshot) {
        int port = FreePorts.next();
        String peer = "http://127.0.0.1:" + FreePorts.next();
        url = "http://127.0.0.1:" + port;
        if (snapshot != null) {
            offline(
                    dir,
                    "restore",
                    snapshot.toString(),
                    "--data-dir=etcd" + port,
                    "--initial-advertise-peer-urls=" + peer,
                    "--initial-cluster=default=" + peer);
        }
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

    /** Runs a snapshot command that needs no server. From etcd 3.5 on, etcdutl has those. */
    static String offline(Path dir, String... arguments) {
        Path newer = Path.of(Program.find("etcd")).resolveSibling("etcdutl");
        String tool = Files.isExecutable(newer) ? newer.toString() : Program.find("etcdctl");
        return Program.start(
                        dir,
                        Stream.concat(Stream.of(tool, "snapshot"), Stream.of(arguments))
                                .toList())
                .awaitSuccess();
    }

    @Override
    public void close() {
        grpc.close();
        process.close();
    }
}
