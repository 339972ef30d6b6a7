package io.hedgerow;

import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** Nodes in this process, on real files and loopback sockets. */
final class LocalCluster implements AutoCloseable {
    private static final int LOWEST_PORT = 10_000;
    private static final int PORTS = 20_000;
    private static final AtomicInteger NEXT_PORT = new AtomicInteger(new Random().nextInt(PORTS));

    final Map<String, String> addresses = new TreeMap<>();
    private final Path root;
    private final Map<String, Node> nodes = new TreeMap<>();
    private UnaryOperator<NodeBuilder> settings = builder -> builder;

    LocalCluster(Path root, String... founders) throws IOException {
        this.root = root;
        for (String name : founders) addresses.put(name, freeAddress());
    }

    /** Below the range that outgoing connections draw from, so that none takes the port before it is bound. */
    static String freeAddress() throws IOException {
        for (int tries = 0; tries < PORTS; tries++) {
            int port = LOWEST_PORT + NEXT_PORT.getAndIncrement() % PORTS;
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName("127.0.0.1"))) {
                return "127.0.0.1:" + socket.getLocalPort();
            } catch (BindException taken) {
                // The next is tried.
            }
        }
        throw new IOException("no loopback port is free");
    }

    LocalCluster with(UnaryOperator<NodeBuilder> more) {
        settings = more;
        return this;
    }

    LocalCluster startAll() throws IOException {
        for (String name : addresses.keySet()) start(name);
        return this;
    }

    NodeBuilder builder(String name) {
        return settings.apply(Hedgerow.node(name).dataDir(directory(name)).stateMachine("ledger", Ledger::new));
    }

    Node start(String name) throws IOException {
        return start(name, builder(name).founders(addresses));
    }

    Node start(String key, NodeBuilder builder) throws IOException {
        Node node = builder.start();
        nodes.put(key, node);
        return node;
    }

    Path directory(String name) {
        return root.resolve(name);
    }

    Node node(String name) {
        return nodes.get(name);
    }

    Group ledger(String member) {
        return node(member).createGroup("book", "ledger").join();
    }

    @Override
    public void close() {
        nodes.values().forEach(Node::close);
    }
}
