package io.hedgerow.server;

import io.hedgerow.server.config.ServerConfig;
import io.hedgerow.server.config.Url;
import io.hedgerow.server.etcd.EtcdApi;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Receiver;
import io.hedgerow.server.http.Response;
import io.hedgerow.server.metrics.CallMetrics;
import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.rpc.Code;
import io.hedgerow.server.rpc.GatewayCall;
import io.hedgerow.server.rpc.GrpcCall;
import io.hedgerow.server.rpc.Method;
import io.netty.util.NetUtil;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sends each request on a client port to gRPC, the gateway or a page. */
final class Router {
    private static final int GRPC_OVERHEAD_BYTES = 512 * 1024;
    private static final Method NOT_READY = Method.failing(Code.UNAVAILABLE.because(
            "hedgerow: this member is not serving: it is stopped, reading its log, or waiting for the other members"));

    private final Supplier<CompletableFuture<EtcdApi>> api;
    private final Map<String, Page> pages;
    private final CallMetrics metrics;
    private final int maxMessageBytes;
    private final Set<String> ownHosts;

    Router(
            ServerConfig config,
            Supplier<CompletableFuture<EtcdApi>> api,
            Map<String, Page> pages,
            CallMetrics metrics) {
        this.metrics = metrics;
        this.api = api;
        this.pages = pages;
        maxMessageBytes = config.api().maxRequestBytes() + GRPC_OVERHEAD_BYTES;
        ownHosts = Stream.concat(config.clients().listen().stream(), config.clients().advertise().stream())
                .map(Url::host)
                .collect(Collectors.toSet());
    }

    Receiver route(Exchange exchange) {
        if (isFromAnotherSite(exchange)) return refuse(exchange, 403, "requests from other sites' pages are refused");
        if (!GrpcCall.isGrpc(exchange) && !EtcdApi.isGatewayPath(exchange.path())) return servePage(pages, exchange);
        if (!exchange.method().equals("POST")) return refuse(exchange, 405, "the API takes only POST");
        CompletableFuture<EtcdApi> served = api.get();
        return served.isDone() || !exchange.chargeTo(exchange.memory().requests())
                ? call(exchange, served)
                : new HeldRequest(exchange, served, () -> call(exchange, served));
    }

    private Receiver call(Exchange exchange, CompletableFuture<EtcdApi> served) {
        Method method = served.isDone() && !served.isCompletedExceptionally()
                ? served.join().at(exchange.path())
                : NOT_READY;
        Call call = GrpcCall.isGrpc(exchange)
                ? GrpcCall.start(exchange, method, maxMessageBytes)
                : GatewayCall.start(exchange, method, maxMessageBytes);
        metrics.follow(call, method);
        return call;
    }

    /**
     * Browsers name the page's origin in every POST, and other clients name none. A matching origin is not enough,
     * because any site can point its own name at this address: so the name must also be one of this server's.
     */
    private boolean isFromAnotherSite(Exchange exchange) {
        String origin = exchange.header("origin");
        if (origin.isEmpty()) return false;
        String authority = exchange.header(":authority");
        if (!origin.equals("http://" + authority) && !origin.equals("https://" + authority)) return true;
        String host = authority.replaceFirst(":[0-9]+$", "");
        return !(host.equals("localhost")
                || ownHosts.contains(host)
                || NetUtil.isValidIpV4Address(host)
                || NetUtil.isValidIpV6Address(host));
    }

    static Receiver servePage(Map<String, Page> pages, Exchange exchange) {
        Page page = pages.get((exchange.method().equals("HEAD") ? "GET" : exchange.method()) + " " + exchange.path());
        if (page == null) return refuse(exchange, 404, "there is no such page");
        // Not among the requests: a probe must be answered when those have no room.
        if (!exchange.chargeTo(exchange.memory().connections())) return refuse(exchange, 503, "too many requests");
        try {
            page.render(exchange)
                    .orTimeout(HeldRequest.PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .whenComplete((response, failure) -> exchange.execute(() -> {
                        if (failure == null) response.sendTo(exchange);
                        else Response.text(503, HealthChecks.explain(failure)).sendTo(exchange);
                    }));
            return Receiver.NONE;
        } catch (IllegalArgumentException wrong) {
            return refuse(exchange, 400, String.valueOf(wrong.getMessage()));
        }
    }

    private static Receiver refuse(Exchange exchange, int status, String why) {
        Response.text(status, why).sendTo(exchange);
        return Receiver.NONE;
    }
}
