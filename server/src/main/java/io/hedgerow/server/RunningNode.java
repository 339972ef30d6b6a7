package io.hedgerow.server;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.server.config.ConfigException;
import io.hedgerow.server.config.PeerConfig;
import io.hedgerow.server.config.ServerConfig;
import io.hedgerow.server.etcd.Backend;
import io.hedgerow.server.etcd.ClientUrls;
import io.hedgerow.server.etcd.EtcdApi;
import io.hedgerow.spi.MetricsSink;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a server's node, from its start to its close, and the store and services that open once it is ready. */
final class RunningNode implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunningNode.class);
    private static final String GROUP = "etcd";
    private static final String STORE_MACHINE = "kv";
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(7);
    private static final int COMMAND_HEADROOM_BYTES = 2 << 20;
    private static final Executor AFTER_A_PAUSE =
            CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS, Runnable::run);

    private final Node node;
    private final Replica replica;
    private final CompletableFuture<Backend> backend;
    private final CompletableFuture<EtcdApi> api;
    private final CompletableFuture<?> announced;

    RunningNode(ServerConfig config, MetricsSink metrics) throws IOException {
        replica = new Replica();
        node = describe(config, replica).metrics(metrics).start();
        GroupOptions options =
                GroupOptions.of(STORE_MACHINE, ClientUrls.MACHINE).withProtocol(config.protocol());
        backend = node.ready()
                .thenCompose(ready -> persist(() -> node.createGroup(GROUP, options)))
                .thenCompose(group ->
                        persist(() -> group.barrier(Consistency.STALE)).thenApply(replayed -> open(config, group)));
        api = backend.thenApply(opened -> new EtcdApi(opened, metrics));
        announced = api.thenCompose(served -> persist(() -> ClientUrls.publish(backend.join())));
    }

    private static NodeBuilder describe(ServerConfig config, Replica replica) {
        PeerConfig peers = config.peers();
        try {
            NodeBuilder builder = Hedgerow.node(config.name())
                    .dataDir(config.dataDir())
                    .listen(peers.listen().address())
                    .advertise(peers.advertise().address())
                    .stateMachine(STORE_MACHINE, replica::newMachine)
                    .stateMachine(ClientUrls.MACHINE, ClientUrls::new)
                    .callTimeout(CALL_TIMEOUT)
                    .maxCommandBytes(config.api().maxRequestBytes() + COMMAND_HEADROOM_BYTES);
            config.hedgingDelay().ifPresent(builder::hedgingDelay);
            config.electionTimeout().ifPresent(builder::electionTimeout);
            peers.admin().ifPresent(builder::clientPort);
            if (peers.tls() != null) builder.tls(peers.tls());
            return peers.joining() ? builder.join(peers.members()) : builder.founders(peers.members());
        } catch (IllegalArgumentException wrong) {
            throw new ConfigException(String.valueOf(wrong.getMessage()));
        }
    }

    private Backend open(ServerConfig config, Group group) {
        KeyValueStore store = replica.open(group, config.quota());
        if (!config.keepHistoryFor().isZero()) store.keepHistoryFor(config.keepHistoryFor());
        if (config.keepRevisions() > 0) store.keepRevisions(config.keepRevisions());
        Cluster cluster = node.cluster();
        long id = cluster.members().stream()
                .filter(member -> member.name().equals(node.name()))
                .findAny()
                .orElseThrow()
                .id();
        LOG.info(
                "Member '{}' serves clients at {}, from revision {}",
                node.name(),
                config.clients().listen(),
                store.localView().revision());
        return new Backend(cluster, cluster.id(), id, group, store, config.api());
    }

    /** Repeats a step that is safe to repeat, for as long as it fails only because no majority answers. */
    private <T> CompletableFuture<T> persist(Supplier<? extends CompletableFuture<T>> step) {
        CompletableFuture<T> done = new CompletableFuture<>();
        attempt(step, done);
        return done;
    }

    private <T> void attempt(Supplier<? extends CompletableFuture<T>> step, CompletableFuture<T> done) {
        step.get().whenComplete((value, failure) -> {
            if (failure == null) done.complete(value);
            else if (isPassing(failure) && !node.stopped().isDone()) AFTER_A_PAUSE.execute(() -> attempt(step, done));
            else done.completeExceptionally(failure);
        });
    }

    private static boolean isPassing(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        return cause instanceof OutcomeUnknownException
                || (cause instanceof RejectedException rejected
                        && (rejected.reason() == RejectedException.Reason.TIMED_OUT
                                || rejected.reason() == RejectedException.Reason.OVERLOADED));
    }

    Node node() {
        return node;
    }

    CompletableFuture<Backend> backend() {
        return backend;
    }

    CompletableFuture<EtcdApi> api() {
        return api;
    }

    CompletableFuture<?> announced() {
        return announced;
    }

    @Override
    public void close() {
        node.close();
        replica.close();
    }
}
