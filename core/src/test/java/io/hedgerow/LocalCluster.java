package io.hedgerow;

import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.testing.FreePorts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Nodes in this process, on real files and loopback sockets. */
final class LocalCluster implements AutoCloseable {
    final Map<String, String> addresses = new TreeMap<>();
    private final Path root;
    private final Map<String, Node> nodes = new TreeMap<>();
    private UnaryOperator<NodeBuilder> settings = builder -> builder;

    LocalCluster(Path root, String... founders) throws IOException {
        this.root = root;
        for (String name : founders) addresses.put(name, freeAddress());
    }

    static String freeAddress() {
        return "127.0.0.1:" + FreePorts.next();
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
