package io.hedgerow.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.hedgerow.api.Node;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.kv.auth.AccountChange;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.server.auth.Tokens;
import io.hedgerow.server.config.ServerConfig;
import io.hedgerow.server.config.Settings;
import io.hedgerow.server.memory.Memory;
import io.hedgerow.spi.MetricsSink;
import io.hedgerow.testing.FreePorts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A server's node and store in a cluster of one, with a plaintext admin port and no client port. */
final class LoneNode {
    final String adminAddress = "127.0.0.1:" + FreePorts.next();
    private final ServerConfig config;

    LoneNode(Path dir) {
        Map<String, String> flags = Map.of(
                "data-dir",
                dir.resolve("data").toString(),
                "listen-client-urls",
                "http://127.0.0.1:" + FreePorts.next(),
                "listen-peer-urls",
                "http://127.0.0.1:" + FreePorts.next(),
                "listen-admin-addr",
                adminAddress);
        config = ServerConfig.read(Settings.of(flags, Map.of()));
    }

    RunningNode start(Replica replica) throws IOException {
        return new RunningNode(config, MetricsSink.NONE, replica, Memory.ofHeap());
    }

    /** The same member as a program that only uses the library would run it, with no state machines. */
    Node startBare() throws IOException {
        return PeerSetup.builderFor(config).start();
    }

    /** Root is the only user. */
    static void enableAuth(KeyValueStore store) throws Exception {
        for (AccountChange change : List.of(
                AccountChange.addUser("root", Bytes.of("hash")),
                AccountChange.grantRole("root", "root"),
                AccountChange.enable(Tokens.newSecret()))) store.change(change).get(60, SECONDS);
    }
}
