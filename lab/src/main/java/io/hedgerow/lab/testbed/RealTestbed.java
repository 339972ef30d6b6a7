package io.hedgerow.lab.testbed;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Group;
import io.hedgerow.api.StateMachine;
import io.hedgerow.lab.load.KeyValueMachine;
import io.hedgerow.lab.local.EventCounts;
import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.lab.local.Loopback;
import io.hedgerow.lab.local.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Nodes in this JVM, on real sockets and disks, whose traffic passes through {@link Links}. */
public final class RealTestbed implements Testbed {
    private final Workspace workspace;
    private final Links links;
    private final EventCounts events;
    private final List<Group> groups;

    private RealTestbed(Workspace workspace, Setup setup, Supplier<StateMachine> machine, Consumer<NodeBuilder> extra)
            throws IOException {
        this.workspace = workspace;
        events = new EventCounts();
        Map<String, String> addresses =
                Loopback.addresses(LocalCluster.names(setup.sites().size()));
        links = workspace.own(new Links(setup, List.copyOf(addresses.values())));
        LocalCluster cluster = LocalCluster.start(workspace, addresses, (member, builder) -> {
            builder.stateMachine(LocalCluster.MACHINE, setup.machine(machine))
                    .agreeOnIds(setup.agreeOnIds())
                    .metrics(events)
                    .transport(loop ->
                            new DelayingTransport(Hedgerow.loopbackTransport().open(loop), loop, links, member));
            setup.applyPatience(builder::hedgingDelay, builder::electionTimeout);
            setup.layout().zoneOf(member).ifPresent(builder::zone);
            extra.accept(builder);
        });
        groups = cluster.nodes().stream()
                .map(node -> node.createGroup(GROUP, setup.groupOptions()).join())
                .toList();
        for (int member = 0; member < groups.size(); member++) links.delaySends(member, Duration.ZERO);
    }

    /** Keeps the members' data in a temporary directory under {@code parent}. */
    public static RealTestbed start(Setup setup, Path parent) throws IOException {
        return start(setup, parent, KeyValueMachine::new);
    }

    /** The same, with another state machine. */
    public static RealTestbed start(Setup setup, Path parent, Supplier<StateMachine> machine) throws IOException {
        return start(setup, parent, machine, builder -> {});
    }

    /** The same, with further settings for every member. */
    public static RealTestbed start(
            Setup setup, Path parent, Supplier<StateMachine> machine, Consumer<NodeBuilder> extra) throws IOException {
        Workspace workspace = Workspace.under(parent);
        try {
            return new RealTestbed(workspace, setup, machine, extra);
        } catch (IOException | RuntimeException e) {
            workspace.close();
            throw e;
        }
    }

    @Override
    public List<Group> members() {
        return groups;
    }

    @Override
    public long now() {
        return System.nanoTime();
    }

    @Override
    public void advanceTo(long time) {
        for (long left = time - now(); left > 0; left = time - now()) LockSupport.parkNanos(left);
    }

    @Override
    public void delaySends(int member, Duration extra) {
        links.delaySends(member, extra);
    }

    @Override
    public void slowDown(int member, double factor) {
        links.end(member).slowdown = factor;
    }

    @Override
    public void kill(int member) {
        links.kill(member);
    }

    @Override
    public void silence(int member) {
        links.end(member).gone = true;
    }

    @Override
    public long bytesSent(int member) {
        return links.end(member).bytesSent.sum();
    }

    @Override
    public long count(String event) {
        return events.count(event);
    }

    @Override
    public void close() {
        workspace.close();
    }
}
