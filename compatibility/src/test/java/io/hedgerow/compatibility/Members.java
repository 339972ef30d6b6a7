package io.hedgerow.compatibility;

import static org.awaitility.Awaitility.await;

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
import java.util.function.BiFunction;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** Real nodes on real files, each in the folder of its name. The addresses in their data lead to no socket. */
final class Members implements AutoCloseable {
    static final String GROUP = "main";

    final InProcessNetwork network = new InProcessNetwork();
    final Set<String> events = ConcurrentHashMap.newKeySet();
    private final Path dir;
    private final Map<String, String> founders;
    private final List<Node> started = new ArrayList<>();
    private BiFunction<String, NodeBuilder, NodeBuilder> adjustment = (name, builder) -> builder;

    Members(Path dir, String... names) {
        this.dir = dir;
        founders = Stream.of(names).collect(Collectors.toMap(name -> name, name -> name + ":7000"));
    }

    /** Waits for what real nodes do in their own time. */
    static ConditionFactory soon() {
        return await().pollInterval(Duration.ofMillis(25)).atMost(Duration.ofMinutes(1));
    }

    /** Gives members settings of their own, by name. */
    Members adjusting(BiFunction<String, NodeBuilder, NodeBuilder> byName) {
        adjustment = byName;
        return this;
    }

    /** The signs that a member found its data damaged or out of date. */
    List<String> repairs() {
        return events.stream().filter(event -> event.startsWith("repair.")).toList();
    }

    NodeBuilder describe(String name) {
        NodeBuilder builder = Hedgerow.node(name);
        if (founders.containsKey(name)) builder.founders(founders);
        else builder.join(founders).listen(name + ":7000");
        return adjustment
                .apply(name, builder)
                .dataDir(dir.resolve(name))
                .transport(network)
                .callTimeout(Duration.ofMinutes(1))
                .stateMachine("diary", Diary::new)
                .stateMachine("notes", Diary::new)
                .stateMachine("agenda", Agenda.TYPE)
                .stateMachine("shelf", Shelf::new)
                .stateMachinePerGroup("awkward", group -> TroubleRecording.machine(name, group, 2))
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
