package io.hedgerow;

import io.hedgerow.api.Node;
import io.hedgerow.internal.group.apply.Leap;
import io.hedgerow.internal.net.NettyLoop;
import io.hedgerow.internal.net.NettyTransport;
import io.hedgerow.internal.node.Backup;
import io.hedgerow.internal.platform.LocalDisk;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where every use of the library begins.
 *
 * <pre>{@code
 * try (Node node = Hedgerow.node("a").dataDir(dir).founders(addresses).group("visits", Counter::new).start()) {
 *     Group visits = node.group("visits").join();
 *     Result added = visits.submit(bytes).join();
 * }
 * }</pre>
 */
public final class Hedgerow {
    private Hedgerow() {}

    /** Begins to describe the member with this name, which must be unique in its cluster. */
    public static NodeBuilder node(String name) {
        return new NodeBuilder(name);
    }

    /**
     * Prepares an empty data directory from a {@linkplain Node#backup backup}. Founders whose directories were all
     * prepared from the same one found a new cluster with its state, which the members of the old one cannot enter.
     * Its fencing tokens are greater than any that the old cluster gave out, and so are the {@linkplain
     * io.hedgerow.api.StateMachine#restoreFromBackup counters of its state machines}, such as a key-value store's revision.
     *
     * @return the last position of each group, by name; whatever was decided after it is not in the backup
     */
    public static Map<String, Long> restore(InputStream backup, Path dataDir) throws IOException {
        return unpack(backup, dataDir, null);
    }

    /**
     * The same, but the counters of state machines grow by exactly {@code bump}, which may be 0. Give every founder the
     * same. Fencing tokens move forward regardless.
     */
    public static Map<String, Long> restore(InputStream backup, Path dataDir, long bump) throws IOException {
        return unpack(backup, dataDir, Leap.by(bump));
    }

    private static Map<String, Long> unpack(InputStream backup, Path dataDir, @Nullable Leap bump) throws IOException {
        try (LocalDisk disk = LocalDisk.open(dataDir)) {
            return Backup.unpack(backup, disk, ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()), bump);
        }
    }

    /** Begins to describe a client of the cluster that has a {@linkplain NodeBuilder#clientPort port} at any of these. */
    public static ClientBuilder client(String... addresses) {
        return new ClientBuilder(List.of(addresses));
    }

    /**
     * The built-in transport, as plain TCP that is confined to loopback. A {@linkplain NodeBuilder#transport transport of
     * your own} can wrap it to delay, drop or count real traffic in a test. Open it with the loop that the node gave you.
     */
    public static Transport.Factory loopbackTransport() {
        return loop -> {
            if (loop instanceof NettyLoop own) return new NettyTransport(own, null);
            throw new IllegalArgumentException("the built-in transport runs only on the loop that a node passes in");
        };
    }
}
