package io.hedgerow.server;

import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Node;
import io.hedgerow.server.config.ClientConfig;
import io.hedgerow.server.config.ConfigException;
import io.hedgerow.server.config.ServerConfig;
import io.hedgerow.server.config.Url;
import io.hedgerow.server.etcd.EtcdApi;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Ports;
import io.hedgerow.server.http.Receiver;
import io.hedgerow.server.http.Response;
import io.hedgerow.server.http.ServerTls;
import io.hedgerow.server.memory.Memory;
import io.hedgerow.server.metrics.Metrics;
import io.hedgerow.server.rpc.Code;
import io.hedgerow.server.rpc.GatewayCall;
import io.hedgerow.server.rpc.GrpcCall;
import io.hedgerow.server.rpc.Method;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The witness of a cluster of servers. It has no store, and its client URLs serve only the probes and the metrics. */
public final class WitnessServer implements ServedMember {
    private static final Logger LOG = LoggerFactory.getLogger(WitnessServer.class);

    private final ServerConfig config;
    private final Metrics metrics = new Metrics();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final CompletableFuture<Node> node = new CompletableFuture<>();
    private final Ports ports;

    private WitnessServer(ServerConfig config) {
        this.config = config;
        ports = new Ports(new Memory(config.heap()), this::fail);
    }

    /** Binds the ports and reads the data directory. It does not wait for other members. */
    public static WitnessServer start(ServerConfig config) throws IOException {
        config.notices().forEach(LOG::warn);
        WitnessServer server = new WitnessServer(config);
        try {
            server.listen();
            server.startNode();
            return server;
        } catch (Throwable failure) {
            server.close();
            throw failure;
        }
    }

    @Override
    public void fail(Throwable cause) {
        stopped.completeExceptionally(cause);
        ports.abandon();
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return stopped;
    }

    @Override
    public synchronized void close() {
        try (ports) {
            if (node.isDone()) node.join().close();
        } finally {
            metrics.close();
            stopped.complete(null);
        }
    }

    private void listen() throws IOException {
        ClientConfig clients = config.clients();
        ServerTls tls = clients.tls() == null ? null : new ServerTls(clients.tls());
        Map<String, Page> probes = Probes.ofWitness(this::trouble, request -> metrics.scrapeWitness());
        String refusal = "'" + config.name() + "' is a witness, which keeps no keys; ask another member";
        Map<String, Page> pages = new HashMap<>(probes);
        pages.put("GET /", request -> CompletableFuture.completedFuture(Response.text(200, refusal)));
        Method noApi = Method.failing(Code.UNAVAILABLE.because("hedgerow: " + refusal));
        ClientDoors.open(ports, clients, tls, exchange -> route(exchange, pages, noApi));
        for (Url url : clients.metrics()) {
            ports.listen(
                    url.host(), url.port(), url.tls() ? tls : null, exchange -> Router.servePage(probes, exchange));
        }
        ports.acceptHttp2(true);
    }

    /** A client that was given this address among others takes the refusal as a sign to try the next. */
    private static Receiver route(Exchange exchange, Map<String, Page> pages, Method noApi) {
        if (GrpcCall.isGrpc(exchange)) return GrpcCall.start(exchange, noApi, 0);
        if (EtcdApi.isGatewayPath(exchange.path())) return GatewayCall.start(exchange, noApi, 0);
        return Router.servePage(pages, exchange);
    }

    private void startNode() throws IOException {
        NodeBuilder builder;
        try {
            builder = PeerSetup.builderFor(config).witness().metrics(metrics.sink());
        } catch (IllegalArgumentException wrong) {
            throw new ConfigException(String.valueOf(wrong.getMessage()));
        }
        Node started = builder.start();
        node.complete(started);
        started.ready().thenRun(() -> LOG.info("Member '{}' is the cluster's witness", config.name()));
        started.stopped().whenComplete((done, failure) -> {
            if (failure != null) fail(failure);
        });
    }

    private CompletableFuture<String> trouble() {
        if (!node.isDone()) return CompletableFuture.completedFuture("this witness is still starting");
        return node.join().health().thenApply(health -> String.join("; ", health.problems()));
    }
}
