package io.hedgerow.compatibility;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Node;
import io.hedgerow.sim.parts.InProcessNetwork;
import io.hedgerow.spi.MetricsSink;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Real nodes on real files, each in the folder of its name. The addresses in their data lead to no socket. */
final class Members implements AutoCloseable {
    static final String GROUP = "main";

    final InProcessNetwork network = new InProcessNetwork();
    final Set<String> events = ConcurrentHashMap.newKeySet();
    private final Path dir;
    private final Map<String, String> founders;
    private final List<Node> started = new ArrayList<>();

    Members(Path dir, String... names) {
        this.dir = dir;
        founders = Stream.of(names).collect(Collectors.toMap(name -> name, name -> name + ":7000"));
    }

    NodeBuilder describe(String name) {
        return Hedgerow.node(name)
                .dataDir(dir.resolve(name))
                .founders(founders)
                .transport(network)
                .callTimeout(Duration.ofMinutes(1))
                .stateMachine("diary", Diary::new)
                .stateMachine("notes", Diary::new)
                .metrics(new MetricsSink() {
                    @Override
                    public LongConsumer counter(String meter, String... tags) {
                        return amount -> events.addAll(List.of(tags));
                    }
                });
    }

    Node start(String name) throws IOException {
        return start(describe(name));
    }

    /** Clients are told a fixed address, so that greetings are the same in every run. */
    Node startServing(String name, int clientPort) throws IOException {
        return start(describe(name)
                .clientPort("127.0.0.1:" + clientPort)
                .allowClientsToAdminister()
                .advertiseToClients(name + ":7001"));
    }

    Node start(NodeBuilder builder) throws IOException {
        Node node = builder.start();
        started.add(node);
        return node;
    }

    @Override
    public void close() {
        started.forEach(Node::close);
    }
}
