package io.hedgerow;

import io.hedgerow.api.Client;
import io.hedgerow.api.Node;
import io.hedgerow.api.Tls;
import io.hedgerow.internal.client.ClientPort;
import io.hedgerow.internal.client.ClientSettings;
import io.hedgerow.internal.client.RemoteClient;
import io.hedgerow.internal.net.Address;
import io.hedgerow.internal.net.NettyLoop;
import io.hedgerow.internal.net.NettyTransport;
import io.hedgerow.internal.node.NodeRuntime;
import io.hedgerow.internal.node.NodeSettings;
import io.hedgerow.internal.platform.CallbackThreads;
import io.hedgerow.internal.platform.ThreadedEnvironment;
import io.hedgerow.internal.wal.SegmentedLog;
import io.hedgerow.spi.LogStore;
import io.hedgerow.spi.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The one place that puts a node or a client on real threads, files and sockets. */
final class Wiring {
    /** Where a port for clients binds, how it is guarded, and whether it takes every call. */
    record ClientDoor(String address, @Nullable Tls tls, boolean administers) {}

    private Wiring() {}

    static Node start(
            NodeSettings settings,
            Path dataDir,
            @Nullable Tls tls,
            List<ClientDoor> doors,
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
            Consumer<NodeRuntime> serveClients = node -> {};
            for (ClientDoor door : doors) serveClients = serveClients.andThen(bind(door, settings, loop, opened));
            NodeRuntime node = NodeRuntime.start(settings, environment, store, transport);
            serveClients.accept(node);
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

    static Client startClient(ClientSettings settings, @Nullable Tls tls) throws IOException {
        for (String address : settings.addresses()) Address.parse(address);
        NettyLoop loop = new NettyLoop("client");
        NettyTransport transport;
        try {
            transport = new NettyTransport(loop, tls);
        } catch (IOException e) {
            loop.close();
            throw e;
        }
        CallbackThreads callbacks = new CallbackThreads("hedgerow-client-callbacks");
        return new RemoteClient(settings, loop, callbacks, transport, () -> {
            transport.close();
            loop.close();
            callbacks.close();
        });
    }

    /** Binds the client port before the node starts, and returns what puts the node behind it. */
    private static Consumer<NodeRuntime> bind(
            ClientDoor door, NodeSettings settings, NettyLoop loop, List<Closeable> opened) throws IOException {
        NettyTransport transport = new NettyTransport(loop, door.tls());
        opened.add(0, transport);
        ClientPort port = new ClientPort(
                transport, door.address(), loop, settings.limits().maxCommandBytes());
        return node -> {
            port.serve(node, door.administers());
            node.stopped().whenComplete((closed, failure) -> transport.close());
        };
    }

    private static void closeAfter(Exception failure, Closeable part) {
        try {
            part.close();
        } catch (IOException e) {
            failure.addSuppressed(e);
        }
    }
}
