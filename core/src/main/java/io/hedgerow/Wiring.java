package io.hedgerow;

import io.hedgerow.api.Node;
import io.hedgerow.api.Tls;
import io.hedgerow.internal.net.Address;
import io.hedgerow.internal.net.NettyLoop;
import io.hedgerow.internal.net.NettyTransport;
import io.hedgerow.internal.node.NodeRuntime;
import io.hedgerow.internal.node.NodeSettings;
import io.hedgerow.internal.platform.ThreadedEnvironment;
import io.hedgerow.internal.wal.SegmentedLog;
import io.hedgerow.spi.LogStore;
import io.hedgerow.spi.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The one place that puts a node on real threads, files and sockets. */
final class Wiring {
    private Wiring() {}

    static Node start(
            NodeSettings settings,
            Path dataDir,
            @Nullable Tls tls,
            @Nullable LogStore givenStore,
            Transport.@Nullable Factory givenTransport)
            throws IOException {
        if (givenTransport == null) {
            for (String address : settings.peers().values()) Address.parse(address);
            Address.parse(settings.advertisedAddress());
        }
        NettyLoop loop = new NettyLoop(settings.name());
        ThreadedEnvironment environment = ThreadedEnvironment.open(settings.name(), dataDir, loop);
        List<Closeable> opened = new ArrayList<>(List.of(environment));
        try {
            LogStore store = givenStore != null
                    ? givenStore
                    : new SegmentedLog(
                            environment.disk(),
                            SegmentedLog.DEFAULT_SEGMENT_BYTES,
                            environment.fileWorker(),
                            environment.random().nextLong());
            opened.add(0, store);
            Transport transport = givenTransport != null ? givenTransport.open(loop) : new NettyTransport(loop, tls);
            opened.add(0, transport);
            Node node = NodeRuntime.start(settings, environment, store, transport);
            // A node that stops itself lets go of its port and directory at once.
            node.stopped().whenComplete((closed, failure) -> {
                if (failure != null) node.close();
            });
            return node;
        } catch (IOException | RuntimeException failure) {
            for (Closeable part : opened) closeAfter(failure, part);
            throw failure;
        }
    }

    private static void closeAfter(Exception failure, Closeable part) {
        try {
            part.close();
        } catch (IOException e) {
            failure.addSuppressed(e);
        }
    }
}
