package io.hedgerow.server.dev;

import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Keys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Starts a cluster on free ports, uses it once and stops it. The build runs this to have the JVM archive the classes
 * that a server loads, which about halves the work of every later start.
 */
public final class Rehearsal {
    private static final long PATIENCE_SECONDS = 60;

    private Rehearsal() {}

    /** Runs it, with scratch data under a directory. */
    public static void run(Path parent) throws IOException {
        Path scratch = Files.createTempDirectory(parent, "rehearsal");
        try (DevCluster cluster = DevCluster.start(scratch, 0, Map.of())) {
            cluster.ready().orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
            String endpoint = cluster.clientUrl(DevCluster.MEMBERS.get(0)).toString();
            Keys keys = new Keys(new Gateway(List.of(endpoint), null, null, null));
            keys.put("key", new byte[1]);
            keys.get(KeyRange.ALL, 0, 0);
        } finally {
            try (Stream<Path> files = Files.walk(scratch)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) Files.delete(file);
            }
        }
    }
}
