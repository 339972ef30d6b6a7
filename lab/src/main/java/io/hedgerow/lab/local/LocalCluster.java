package io.hedgerow.lab.local;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Cluster;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Members in this JVM, with real sockets and disks. They stop with their {@link Workspace}. */
public final class LocalCluster {
    /** The name under which members must register their state machine. */
    public static final String MACHINE = "kv";

    private static final int CALLS_AT_ONCE = 256;
    private static final int FOUNDING_SECONDS = 60;

    private final List<Node> nodes;

    private LocalCluster(List<Node> nodes) {
        this.nodes = nodes;
    }

    /** The names a, b, c and so on. */
    public static List<String> names(int members) {
        return IntStream.range(0, members)
                .mapToObj(index -> Character.toString('a' + index))
                .toList();
    }

    /**
     * Starts the members and waits until they have founded a cluster.
     *
     * @param settings given each member's index and builder, adds the state machine and any other settings
     */
    public static LocalCluster start(
            Workspace workspace, Map<String, String> addresses, BiConsumer<Integer, NodeBuilder> settings)
            throws IOException {
        List<Node> nodes = new ArrayList<>();
        for (String name : addresses.keySet()) {
            NodeBuilder builder = Hedgerow.node(name)
                    .dataDir(workspace.directory().resolve(name))
                    .founders(addresses);
            settings.accept(nodes.size(), builder);
            nodes.add(workspace.own(builder.start()));
        }
        nodes.forEach(LocalCluster::awaitReady);
        return new LocalCluster(List.copyOf(nodes));
    }

    /** Returns the cluster with these members added as hosts. Their indexes follow those of the founders. */
    public LocalCluster withHosts(
            Workspace workspace, Map<String, String> addresses, BiConsumer<Integer, NodeBuilder> settings)
            throws IOException {
        Cluster admin = nodes.get(0).cluster();
        Map<String, String> founders = new LinkedHashMap<>();
        admin.members().forEach(member -> founders.put(member.name(), member.address()));
        List<Node> all = new ArrayList<>(nodes);
        for (Map.Entry<String, String> host : addresses.entrySet()) {
            admin.add(host.getKey(), host.getValue(), Member.Role.HOST).join();
            NodeBuilder builder = Hedgerow.node(host.getKey())
                    .dataDir(workspace.directory().resolve(host.getKey()))
                    .listen(host.getValue())
                    .join(founders);
            settings.accept(all.size(), builder);
            all.add(workspace.own(builder.start()));
        }
        all.forEach(LocalCluster::awaitReady);
        return new LocalCluster(List.copyOf(all));
    }

    public static void awaitReady(Node node) {
        boolean ready = node.ready()
                .thenApply(done -> true)
                .completeOnTimeout(false, FOUNDING_SECONDS, TimeUnit.SECONDS)
                .join();
        if (!ready) {
            throw new IllegalStateException("member " + node.name() + " was not ready in " + FOUNDING_SECONDS + " s");
        }
    }

    /** Creates or opens the groups g0, g1 and so on. */
    public static List<Group> groups(Node node, int count, Protocol protocol) {
        return groups(node, count, GroupOptions.of(MACHINE).withProtocol(protocol));
    }

    public static List<Group> groups(Node node, int count, GroupOptions options) {
        return forEach(IntStream.range(0, count).boxed().toList(), index -> node.createGroup("g" + index, options));
    }

    /** Makes a call for each item, but only so many at once that none waits past its deadline, and gives the results. */
    public static <T, R> List<R> forEach(List<T> items, Function<T, CompletableFuture<R>> call) {
        List<CompletableFuture<R>> calls = new ArrayList<>();
        for (T item : items) {
            if (calls.size() >= CALLS_AT_ONCE)
                calls.get(calls.size() - CALLS_AT_ONCE).join();
            calls.add(call.apply(item));
        }
        return calls.stream().map(CompletableFuture::join).toList();
    }

    public List<Node> nodes() {
        return nodes;
    }
}
