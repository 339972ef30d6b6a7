package io.hedgerow.server.etcd;

import io.hedgerow.api.GroupStatus;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.server.auth.Callers;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.rpc.Code;
import io.hedgerow.server.rpc.HealthService;
import io.hedgerow.server.rpc.Method;
import io.hedgerow.server.rpc.ReflectionService;
import io.hedgerow.spi.MetricsSink;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;

/** Every method that a member serves, by the path at which it is called. */
public final class EtcdApi {
    /** The timer of calls with one response, tagged by method. */
    public static final String CALL_TIMER = "hedgerow.server.calls";

    private static final List<String> GATEWAY_PREFIXES = List.of("/v3/", "/v3beta/");

    private final Map<String, Method> byPath = new HashMap<>();
    private final LeaderGuard leaderGuard;
    private final KeyValueStore store;
    private final Callers callers;

    public EtcdApi(Backend backend, MetricsSink metrics) {
        store = backend.store();
        callers = new Callers(store, backend.settings().auth());
        leaderGuard = new LeaderGuard(backend.cluster(), backend.group());
        ElectionService elections = new ElectionService(backend);
        List<Service> services = List.of(
                new KvService(backend).service(),
                WatchStream.service(backend),
                new LeaseService(backend).service(),
                elections.locks(),
                elections.elections(),
                new ClusterService(backend).service(),
                new AuthService(backend, callers).service(),
                new MaintenanceService(backend, leaderGuard).service(),
                new LoadService(backend).service(),
                new LevelService(backend).service());
        for (Service service : services) {
            for (Method method : service.methods()) add(method, metrics);
        }
        // As in etcd, a member without a majority is healthy, for it still serves serializable reads.
        HealthService health = new HealthService(
                () -> backend.group().status().thenApply(status -> status.state() != GroupStatus.State.HALTED));
        health.methods().forEach(method -> add(method, metrics));
        new ReflectionService(this::methods).methods().forEach(method -> add(method, metrics));
    }

    public Collection<Method> methods() {
        return byPath.values().stream().distinct().toList();
    }

    public LeaderGuard leaderGuard() {
        return leaderGuard;
    }

    /** Whether a request that is not gRPC belongs to the gateway. */
    public static boolean isGatewayPath(String path) {
        return GATEWAY_PREFIXES.stream().anyMatch(path::startsWith);
    }

    /** Whether a request for a page may see what Status shows: it comes from a user, or auth is off. */
    public CompletableFuture<Boolean> isFromUser(Exchange request) {
        return callers.isUser(request.header("authorization"), request);
    }

    /** The method at a gRPC or gateway path. If there is none, one that says so. */
    public Method at(String path) {
        Method method = byPath.get(path);
        if (method != null) return method;
        Code code = isGatewayPath(path) ? Code.NOT_FOUND : Code.UNIMPLEMENTED;
        return Method.failing(code.because("hedgerow: there is no method " + path));
    }

    private void add(Method plain, MetricsSink metrics) {
        boolean unary = plain.shape() == Method.Shape.UNARY;
        LongConsumer timer = unary ? metrics.timer(CALL_TIMER, "method", plain.name()) : nanos -> {};
        Demand demand = Demand.of(plain.name());
        Method method = new Method(plain.name(), plain.gatewayPaths(), plain.shape(), plain.request(), call -> {
            admit(call, unary, timer);
            return new Gate(store, callers, demand, call, plain.handler().apply(call));
        });
        byPath.put("/" + method.name(), method);
        for (String prefix : GATEWAY_PREFIXES) method.gatewayPaths().forEach(path -> byPath.put(prefix + path, method));
    }

    private void admit(Call call, boolean unary, LongConsumer timer) {
        if (LeaderGuard.isAskedFor(call)) {
            leaderGuard.check();
            if (!unary) leaderGuard.guard(call);
        }
        long start = System.nanoTime();
        call.onEnd(() -> timer.accept(System.nanoTime() - start));
    }
}
