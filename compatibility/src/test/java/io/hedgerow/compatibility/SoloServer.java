package io.hedgerow.compatibility;

import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.View;
import io.hedgerow.kv.Watch;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.server.Server;
import io.hedgerow.server.config.ServerConfig;
import io.hedgerow.server.config.Settings;
import io.hedgerow.testing.FreePorts;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** An etcd-compatible cluster of one. */
final class SoloServer implements AutoCloseable {
    final String url = "http://127.0.0.1:" + FreePorts.next();
    final String adminAddress = "127.0.0.1:" + FreePorts.next();
    final KeyValueStore store;
    private final Server server;

    SoloServer(Path dataDir) throws Exception {
        Map<String, String> flags = Map.of(
                "data-dir",
                dataDir.toString(),
                "listen-client-urls",
                url,
                "listen-admin-addr",
                adminAddress,
                "listen-peer-urls",
                "http://127.0.0.1:" + FreePorts.next());
        server = Server.start(ServerConfig.read(Settings.of(flags, Map.of())), Map.of());
        server.ready().get(1, TimeUnit.MINUTES);
        store = server.store().join().as(Caller.OWNER);
    }

    /** The revision, and every lease and key. */
    List<String> contents() {
        View view = store.localView();
        List<String> lines = new ArrayList<>(List.of("revision " + view.revision()));
        view.leases().forEach(lease -> lines.add("lease " + lease.id() + " " + lease.timeToLive()));
        view.entries().forEach(entry -> lines.add(describe(entry)));
        return lines;
    }

    /** Every event that has not been compacted. */
    List<String> history() {
        View view = store.localView();
        try (Watch watch = store.watch(KeyRange.ALL, view.oldestWatchableRevision())) {
            return watch.poll(view.revision()).events().stream()
                    .map(event -> describe(event.entry()))
                    .toList();
        }
    }

    Duration ageOfLease(long id) {
        Lease.Status status = store.leases().status(id).join().orElseThrow();
        return status.lease().timeToLive().minus(status.remaining());
    }

    private static String describe(KeyValue entry) {
        return "%s=%s created %d modified %d version %d lease %d"
                .formatted(
                        entry.key(),
                        entry.value(),
                        entry.createRevision(),
                        entry.modRevision(),
                        entry.version(),
                        entry.lease());
    }

    @Override
    public void close() {
        server.close();
    }
}
