package io.hedgerow.server.metrics;

import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.rpc.Code;
import io.hedgerow.server.rpc.Method;
import io.hedgerow.server.rpc.Traffic;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Counts and times clients' calls, by gRPC or the gateway, under the names that gRPC's servers use. Labels come from
 * the server's own methods and never from a request. Thread-safe.
 */
public final class CallMetrics {
    /** Stands for a call that reached no method: its path was wrong, or the member was not serving. */
    private static final String NO_METHOD = "unknown";

    /** Shown even at 0, so that sums over a method's calls and failures are never empty. */
    private static final List<Code> ALWAYS_SHOWN = List.of(Code.OK, Code.UNAVAILABLE);

    private final Map<String, Tally> byMethod = new ConcurrentHashMap<>();
    private final Traffic traffic = new Traffic();

    private static final class Tally {
        final Method method;
        final LongAdder started = new LongAdder();
        final LongAdder[] handled =
                Stream.generate(LongAdder::new).limit(Code.values().length).toArray(LongAdder[]::new);
        final Durations durations = new Durations();

        Tally(Method method) {
            this.method = method;
        }

        @SuppressWarnings("EnumOrdinal") // an index that never leaves this process
        LongAdder handled(Code code) {
            return handled[code.ordinal()];
        }
    }

    /** Follows a call that has just begun, and may have failed already. */
    public void follow(Call call, Method method) {
        Tally tally = tallyOf(method);
        long start = System.nanoTime();
        tally.started.increment();
        call.countIn(traffic);
        call.onEnd(() -> {
            tally.handled(call.outcome()).increment();
            tally.durations.record(System.nanoTime() - start);
        });
    }

    private Tally tallyOf(Method method) {
        Tally known = byMethod.get(method.name());
        return known != null ? known : byMethod.computeIfAbsent(method.name(), name -> new Tally(method));
    }

    void report(Collection<Method> served, Families out) {
        served.forEach(this::tallyOf);
        var started = out.counter("grpc_server_started_total", "Calls that have begun, by gRPC or the gateway.");
        var handled = out.counter("grpc_server_handled_total", "Calls that have ended, by their status code.");
        var durations = out.histogram(
                "grpc_server_handling_seconds",
                "How long calls with one response took, from their headers to their end.");
        for (Tally tally : byMethod.values()) {
            for (Code code : Code.values()) {
                long count = tally.handled(code).sum();
                if (count > 0 || ALWAYS_SHOWN.contains(code))
                    handled.add(count, labels(tally.method, "grpc_code", spelled(code)));
            }
            // Read second, so that no more calls have ended than have begun.
            long begun = tally.started.sum();
            started.add(begun, labels(tally.method));
            if (begun > 0 && tally.method.shape() == Method.Shape.UNARY)
                durations.add(tally.durations, labels(tally.method));
        }
        out.counter("etcd_network_client_grpc_received_bytes_total", "The size of clients' requests, uncompressed.")
                .add(traffic.received().sum());
        out.counter("etcd_network_client_grpc_sent_bytes_total", "The size of responses to clients.")
                .add(traffic.sent().sum());
    }

    private static String[] labels(Method method, String... more) {
        boolean known = !method.service().isEmpty();
        String service = known ? method.service() : NO_METHOD;
        String name = known ? method.name().substring(service.length() + 1) : NO_METHOD;
        String type = switch (method.shape()) {
            case UNARY -> "unary";
            case SERVER_STREAM -> "server_stream";
            case BOTH_STREAM -> "bidi_stream";
        };
        return Stream.concat(
                        Stream.of("grpc_service", service, "grpc_method", name, "grpc_type", type), Stream.of(more))
                .toArray(String[]::new);
    }

    /** As Go's gRPC prints it. */
    private static String spelled(Code code) {
        if (code == Code.OK) return "OK";
        if (code == Code.CANCELLED) return "Canceled";
        return Arrays.stream(code.name().split("_", -1))
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    }
}
