package io.hedgerow.examples;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Node;
import io.hedgerow.testing.FreePorts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Members a, b and c in this JVM, on real sockets and disks. */
final class ThreeMembers implements AutoCloseable {
    static final List<String> NAMES = List.of("a", "b", "c");

    final Map<String, String> founders = freeAddresses();
    final Map<String, String> clientPorts = freeAddresses();

    private final Path data;
    private final UnaryOperator<NodeBuilder> machines;
    private final Map<String, Node> nodes = new HashMap<>();

    ThreeMembers(Path data, UnaryOperator<NodeBuilder> machines) throws IOException {
        this.data = data;
        this.machines = machines;
        for (String name : NAMES) start(name);
    }

    static Map<String, String> freeAddresses() {
        return NAMES.stream().collect(Collectors.toMap(name -> name, name -> "127.0.0.1:" + FreePorts.next()));
    }

    void start(String name) throws IOException {
        NodeBuilder member = Hedgerow.node(name)
                .dataDir(data.resolve(name))
                .founders(founders)
                .clientPort(clientPorts.get(name));
        nodes.put(name, machines.apply(member).start());
    }

    Node node(String name) {
        return nodes.get(name);
    }

    @Override
    public void close() {
        nodes.values().forEach(Node::close);
    }
}
