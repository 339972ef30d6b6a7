package io.hedgerow.internal.node;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Health;
import io.hedgerow.api.RejectedException;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.identity.Identity;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.PeerGauges;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shared.Calls;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.spi.DiskFullException;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A member that is a witness. It has no log and no replicas, and sees no command. Its state belongs to the loop; the
 * methods of {@link Node} are for any thread.
 */
public final class WitnessNode implements RunningNode {
    private static final Logger LOG = LoggerFactory.getLogger(WitnessNode.class);

    private final NodeSettings settings;
    private final Environment environment;
    private final Transport transport;
    private final DirectoryView directory = new DirectoryView();
    private final Lifecycle lifecycle;
    private final Meters meters;
    private final PeerGauges gauges;
    private final Calls calls;
    private final WitnessCluster cluster;
    private volatile WitnessPost post;
    private boolean renewing;

    private WitnessNode(NodeSettings settings, Environment environment, Transport transport, WitnessState stored) {
        this.settings = settings;
        this.environment = environment;
        this.transport = transport;
        lifecycle = new Lifecycle(settings.name(), new Shutdown(), environment.loop(), environment.callbacks());
        meters = new Meters(settings.metrics());
        gauges = new PeerGauges(settings.metrics(), settings.name());
        calls = new Calls(environment, settings.limits().callTimeoutNanos(), () -> "the witness is too busy");
        cluster = new WitnessCluster(settings.name(), directory, gauges, environment.callbacks());
        post = newPost(stored);
    }

    /** Reads the directory on the calling thread, binds the port, and starts. If it throws, the caller closes the parts. */
    public static WitnessNode start(NodeSettings settings, Environment environment, Transport transport)
            throws IOException {
        // The port first, so that a node that cannot have it leaves its directory alone.
        AtomicReference<@Nullable WitnessNode> started = new AtomicReference<>();
        transport.listen(settings.listenAddress(), connection -> {
            WitnessNode node = started.get();
            return node != null ? node.post.mesh.open(connection, null) : Mesh.refuse(connection, environment.loop());
        });
        WitnessNode node = new WitnessNode(settings, environment, transport, WitnessState.open(settings, environment));
        environment.loop().fuse().onBlown(node.lifecycle::crashed);
        environment.loop().execute(() -> {
            started.set(node);
            node.tick();
        });
        return node;
    }

    @Override
    public String name() {
        return settings.name();
    }

    @Override
    public CompletableFuture<Void> ready() {
        return lifecycle.ready.copy();
    }

    @Override
    public CompletableFuture<Group> createGroup(String name, GroupOptions options) {
        return cluster.refuse();
    }

    @Override
    public CompletableFuture<Group> group(String name) {
        return cluster.refuse();
    }

    @Override
    public CompletableFuture<Void> deleteGroup(String name) {
        return cluster.refuse();
    }

    @Override
    public CompletableFuture<Void> skipCommand(String group, long position) {
        return cluster.refuse();
    }

    @Override
    public Map<String, Long> backup(OutputStream out, Consistency consistency) throws IOException {
        RejectedException refusal = cluster.refusal();
        throw new IOException(refusal.getMessage(), refusal);
    }

    @Override
    public List<String> groups() {
        return List.of();
    }

    @Override
    public Cluster cluster() {
        return cluster;
    }

    @Override
    public CompletableFuture<Health> health() {
        return calls.<Health>run("checking the health", call -> {
                    String problem = post.problem();
                    call.succeed(problem.isEmpty() ? Health.GOOD : new Health(List.of("'" + name() + "' " + problem)));
                })
                .exceptionally(failure -> new Health(List.of(String.valueOf(failure.getMessage()))));
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return lifecycle.stopped.copy();
    }

    @Override
    public CompletableFuture<Void> stop() {
        return lifecycle.requestStop();
    }

    @Override
    public void close() {
        lifecycle.close(transport, environment);
    }

    @Override
    public boolean isSettled() {
        return post.isSettled();
    }

    @Override
    public int pinnedLevel() {
        return post.identity.current().level();
    }

    private WitnessPost newPost(WitnessState stored) {
        return new WitnessPost(settings, environment, transport, stored, directory, lifecycle, meters, gauges);
    }

    private void tick() {
        if (lifecycle.isStopping()) return;
        environment.loop().schedule(Ticks.NANOS, this::tick);
        if (renewing) return;
        if (post.hasGoneBack()) renew();
        else post.tick();
    }

    /** Does what a restart would do now; see {@link WitnessState}. */
    private void renew() {
        LOG.warn("'{}' goes on as a new witness, since its directory has gone back", name());
        meters.count("witness.renewed");
        renewing = true;
        Identity former = post.identity.current();
        post.close();
        environment.fileWorker().execute(() -> {
            try {
                WitnessState renewed = WitnessState.renew(former, settings, environment);
                environment.loop().execute(() -> {
                    if (!lifecycle.isStopping()) post = newPost(renewed);
                    renewing = false;
                });
            } catch (DiskFullException triedAgainLater) {
                environment.loop().execute(() -> renewing = false);
            } catch (IOException e) {
                environment.loop().execute(() -> lifecycle.storageFailed(e));
            }
        });
    }

    private final class Shutdown implements Lifecycle.Parts {
        @Override
        public CompletableFuture<Void> close(String message) {
            calls.stop(message);
            return CompletableFuture.allOf(post.close());
        }

        @Override
        public CompletableFuture<Void> abandon(String message) {
            calls.stop(message);
            return CompletableFuture.completedFuture(null);
        }
    }
}
