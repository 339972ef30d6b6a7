package io.hedgerow.server;

import io.hedgerow.api.RejectedException;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.rocksdb.RocksEngine;
import io.hedgerow.server.config.ClientConfig;
import io.hedgerow.server.config.ConfigException;
import io.hedgerow.server.config.ServerConfig;
import io.hedgerow.server.config.Url;
import io.hedgerow.server.etcd.Backend;
import io.hedgerow.server.etcd.EtcdApi;
import io.hedgerow.server.http.Ports;
import io.hedgerow.server.http.Response;
import io.hedgerow.server.http.ServerTls;
import io.hedgerow.server.memory.Memory;
import io.hedgerow.server.metrics.MemberView;
import io.hedgerow.server.metrics.Metrics;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One member that serves etcd's API. */
public final class Server implements ServedMember {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final int RESERVE_BYTES = 768 << 10;
    private static final int DEEPEST_CAUSE = 8;
    private static final int STATUS_PATIENCE_SECONDS = 3;

    private final ServerConfig config;
    private final Memory memory;
    private final Metrics metrics = new Metrics();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final CompletableFuture<RunningNode> firstRun = new CompletableFuture<>();
    private final Ports ports;
    private volatile @Nullable RunningNode running;

    /** Let go of on a failure, so that a full heap has room for stopping and for saying why. */
    @SuppressWarnings("UnusedVariable")
    private volatile byte @Nullable [] reserve = new byte[RESERVE_BYTES];

    private Server(ServerConfig config) {
        this.config = config;
        memory = new Memory(config.heap());
        ports = new Ports(memory, this::fail);
    }

    /**
     * Binds the ports and reads the data directory. It does not wait for other members.
     *
     * @param extraPages served in addition to the usual ones, or in their place
     */
    public static Server start(ServerConfig config, Map<String, Page> extraPages) throws IOException {
        if (config.peers().witness()) throw new ConfigException("a witness serves no keys; only 'serve' can run one");
        config.notices().forEach(LOG::warn);
        Server server = new Server(config);
        try {
            // The ports come first: if one is taken, no data directory has been made yet.
            server.listen(extraPages);
            server.startNode();
            return server;
        } catch (Throwable failure) {
            server.close();
            throw failure;
        }
    }

    private void listen(Map<String, Page> extraPages) throws IOException {
        ClientConfig clients = config.clients();
        ServerTls tls = clients.tls() == null ? null : new ServerTls(clients.tls());
        Map<String, Page> probes = new Probes(new HealthChecks(this::backend, memory), request -> scrape()).pages();
        Map<String, Page> pages = new HashMap<>(probes);
        pages.putAll(StatusPage.pages(this::status, this::api));
        pages.putAll(extraPages);
        Router router = new Router(config, this::api, pages, metrics.calls());
        ClientDoors.open(ports, clients, tls, router::route);
        for (Url url : clients.metrics()) {
            ports.listen(
                    url.host(), url.port(), url.tls() ? tls : null, exchange -> Router.servePage(probes, exchange));
        }
    }

    /** Starts the node again after {@link #stopNode}. */
    public synchronized void startNode() throws IOException {
        if (running != null || stopped.isDone()) return;
        memory.addGauges(metrics.sink());
        ports.addGauges(metrics.sink());
        Replica replica = Replica.onDisk(RocksEngine::open, memory);
        RunningNode started = new RunningNode(config, metrics.sink(), replica, memory);
        running = started;
        firstRun.complete(started);
        ports.acceptHttp2(true);
        started.backend().thenAccept(backend -> metrics.measure(backend.store()));
        started.node().stopped().whenComplete((done, failure) -> {
            if (failure != null) fail(failure);
        });
        replica.stopped().whenComplete((done, failure) -> {
            if (failure != null) fail(failure);
        });
        started.api().whenComplete((api, failure) -> {
            if (failure != null && !isStopping(failure)) fail(failure);
        });
    }

    @Override
    public void fail(Throwable cause) {
        reserve = null;
        try {
            if (!stopped.isDone()) stopped.completeExceptionally(explained(cause));
        } finally {
            stopped.completeExceptionally(cause);
            ports.abandon();
        }
    }

    private Throwable explained(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError) {
                return new IllegalStateException(
                        "'" + config.name() + "' is out of memory (" + cause.getMessage() + "): its leases had reached "
                                + (memory.storeBytes() >> 20) + " MiB of a heap of "
                                + (config.heap().heap() >> 20)
                                + " MiB. No data is lost: start it with a larger heap, by HEDGEROW_OPTS=-Xmx...",
                        failure);
            }
        }
        return failure instanceof Error
                ? new IllegalStateException("it cannot go on after " + failure, failure)
                : failure;
    }

    private static boolean isStopping(Throwable failure) {
        return failure.getCause() instanceof RejectedException rejected
                && rejected.reason() == RejectedException.Reason.STOPPED;
    }

    /** Plays dead to peers and to gRPC clients. Pages are still served. */
    public synchronized void stopNode() {
        RunningNode stopping = running;
        running = null;
        ports.acceptHttp2(false);
        if (stopping != null) stopping.close();
    }

    public boolean isNodeRunning() {
        return running != null;
    }

    /** Completes once the node has reached a majority, and the cluster knows this member's client URLs. */
    public CompletableFuture<?> ready() {
        return current().thenCompose(RunningNode::announced);
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return stopped;
    }

    public CompletableFuture<KeyValueStore> store() {
        return backend().thenApply(Backend::store);
    }

    /** What the status page shows. */
    public CompletableFuture<StatusReport> status() {
        return view().thenCompose(member -> StatusReport.gather(config.name(), member, metrics.registry()));
    }

    /** A member that is starting, stopped or stuck must be scraped too. */
    private CompletableFuture<Response> scrape() {
        if (!api().isDone()) return metrics.scrape(null);
        return view().orTimeout(STATUS_PATIENCE_SECONDS, TimeUnit.SECONDS)
                .handle((member, failure) -> metrics.scrape(member))
                .thenCompose(page -> page);
    }

    private CompletableFuture<MemberView> view() {
        return current().thenCompose(RunningNode::view);
    }

    private CompletableFuture<Backend> backend() {
        return current().thenCompose(RunningNode::backend);
    }

    CompletableFuture<EtcdApi> api() {
        RunningNode now = running;
        return now != null ? now.api() : current().thenCompose(RunningNode::api);
    }

    private CompletableFuture<RunningNode> current() {
        if (!firstRun.isDone()) return firstRun;
        RunningNode now = running;
        if (now != null) return CompletableFuture.completedFuture(now);
        return CompletableFuture.failedFuture(
                new RejectedException(RejectedException.Reason.STOPPED, "this member is stopped"));
    }

    @Override
    public synchronized void close() {
        try (ports) {
            stopNode();
        } finally {
            metrics.close();
            stopped.complete(null);
        }
    }
}
