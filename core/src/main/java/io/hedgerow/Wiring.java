package io.hedgerow;

import io.hedgerow.Ports.Endpoint;
import io.hedgerow.api.Client;
import io.hedgerow.api.Node;
import io.hedgerow.internal.client.ClientPort;
import io.hedgerow.internal.client.ClientSettings;
import io.hedgerow.internal.client.RemoteClient;
import io.hedgerow.internal.net.Address;
import io.hedgerow.internal.net.NettyLoop;
import io.hedgerow.internal.net.NettyTransport;
import io.hedgerow.internal.net.Plaintext;
import io.hedgerow.internal.net.Security;
import io.hedgerow.internal.net.SeveralAddresses;
import io.hedgerow.internal.node.NodeRuntime;
import io.hedgerow.internal.node.WitnessNode;
import io.hedgerow.internal.platform.CallbackThreads;
import io.hedgerow.internal.platform.OpenedParts;
import io.hedgerow.internal.platform.ThreadedEnvironment;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.wal.SegmentedLog;
import io.hedgerow.spi.LogStore;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The one place that puts a node or a client on real threads, files and sockets. */
final class Wiring {
    private static final int MIN_SEGMENT_BYTES = 1 << 20;
    private static final int MIN_SEGMENTS_KEPT = 8;

    private Wiring() {}

    static Node start(
            NodeSettings settings,
            Path dataDir,
            Ports ports,
            @Nullable LogStore givenStore,
            Transport.@Nullable Factory givenTransport)
            throws IOException {
        if (givenTransport == null) checkAddresses(settings, ports);
        for (Endpoint endpoint : ports.forClients()) Plaintext.checkListening(endpoint.security(), endpoint.address());
        try (OpenedParts opened = new OpenedParts()) {
            NettyLoop loop = opened.add(new NettyLoop(settings.name()));
            ThreadedEnvironment environment = opened.add(ThreadedEnvironment.open(
                    settings.name(), dataDir, loop, settings.sharding().count()));
            LogStore store = settings.witness()
                    ? null
                    : opened.add(givenStore != null ? givenStore : openLog(settings, environment));
            Transport transport = opened.add(
                    givenTransport != null ? givenTransport.open(loop) : new NettyTransport(ports.forPeers(), loop));
            Transport toPeers = new SeveralAddresses(transport, List.copyOf(ports.furtherPeerAddresses));
            if (store == null) return keep(opened.add(WitnessNode.start(settings, environment, toPeers)), opened);
            Consumer<NodeRuntime> serveClients = node -> {};
            for (Endpoint endpoint : ports.forClients())
                serveClients = serveClients.andThen(bind(endpoint, ports, settings, loop, opened));
            NodeRuntime node = opened.add(NodeRuntime.start(settings, environment, store, toPeers));
            serveClients.accept(node);
            return keep(node, opened);
        }
    }

    private static Node keep(Node node, OpenedParts opened) {
        // A node that stops itself lets go of its port and directory at once.
        node.stopped().whenComplete((closed, failure) -> {
            if (failure != null) node.close();
        });
        return opened.keep(node);
    }

    static Client startClient(ClientSettings settings, Security security) throws IOException {
        for (String address : settings.addresses()) Plaintext.checkDialling(security, address);
        try (OpenedParts opened = new OpenedParts()) {
            NettyLoop loop = opened.add(new NettyLoop("client"));
            NettyTransport transport = opened.add(new NettyTransport(security, loop));
            CallbackThreads callbacks = new CallbackThreads("hedgerow-client-callbacks", loop.fuse());
            opened.add(callbacks::close);
            return opened.keep(new RemoteClient(settings, loop, callbacks, transport, () -> {
                transport.close();
                loop.close();
                callbacks.close();
            }));
        }
    }

    /** A node never dials itself, so it may advertise a proxy that guards its port on loopback. */
    private static void checkAddresses(NodeSettings settings, Ports ports) throws IOException {
        Security security = ports.forPeers();
        for (String address : settings.peers().values()) Address.parse(address);
        Address.parse(settings.advertisedAddress());
        Plaintext.checkListening(security, settings.listenAddress());
        for (String address : ports.furtherPeerAddresses) Plaintext.checkListening(security, address);
        for (Map.Entry<String, String> peer : settings.peers().entrySet()) {
            if (!peer.getKey().equals(settings.name())) Plaintext.checkDialling(security, peer.getValue());
        }
    }

    /** The log is trimmed a segment at a time, so a small limit on its size needs small segments. */
    private static LogStore openLog(NodeSettings settings, ThreadedEnvironment environment) throws IOException {
        long segmentBytes =
                Math.min(SegmentedLog.DEFAULT_SEGMENT_BYTES, settings.limits().keepBytes() / MIN_SEGMENTS_KEPT);
        return new SegmentedLog(
                environment.disk(),
                (int) Math.max(MIN_SEGMENT_BYTES, segmentBytes),
                environment.fileWorker(),
                environment.random().nextLong());
    }

    /** Binds a port for clients before the node starts, and returns what puts the node behind it. */
    private static Consumer<NodeRuntime> bind(
            Endpoint endpoint, Ports ports, NodeSettings settings, NettyLoop loop, OpenedParts opened)
            throws IOException {
        NettyTransport transport = opened.add(new NettyTransport(endpoint.security(), loop));
        ClientPort port = new ClientPort(
                transport, endpoint.address(), loop, settings.limits().maxCommandBytes());
        return node -> {
            switch (endpoint.access()) {
                case CLIENTS -> port.serve(node, false);
                case ADMINISTERING_CLIENTS -> port.serve(node, true);
                case OPERATORS -> port.serveOperators(node, ports.adminRefusal);
            }
            node.stopped().whenComplete((closed, failure) -> transport.close());
        };
    }
}
