package io.hedgerow.server.rpc;

import com.google.protobuf.Message;
import io.hedgerow.server.proto.HealthCheckRequest;
import io.hedgerow.server.proto.HealthCheckResponse;
import io.hedgerow.server.proto.HealthCheckResponse.ServingStatus;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** gRPC's health service. Like etcd's, it knows only the server as a whole, whose name is empty. */
public final class HealthService {
    private static final long WATCH_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int WATCH_BYTES = 256;

    private final Supplier<CompletableFuture<Boolean>> isServing;

    public HealthService(Supplier<CompletableFuture<Boolean>> isServing) {
        this.isServing = isServing;
    }

    public List<Method> methods() {
        return List.of(
                method("Check", Method.Shape.UNARY, call -> request -> check(call, request)),
                method("Watch", Method.Shape.SERVER_STREAM, Watch::new));
    }

    private static Method method(String name, Method.Shape shape, Function<Call, Call.Listener> handler) {
        return new Method(
                "grpc.health.v1.Health/" + name, List.of(), shape, HealthCheckRequest.getDefaultInstance(), handler);
    }

    private void check(Call call, Message request) {
        if (!isAboutServer(request)) throw Code.NOT_FOUND.because("unknown service");
        ask(call, status -> {
            call.send(response(status));
            call.finish();
        });
    }

    private void ask(Call call, Consumer<ServingStatus> next) {
        call.after(
                isServing.get(),
                (serving, failure) ->
                        next.accept(failure == null && serving ? ServingStatus.SERVING : ServingStatus.NOT_SERVING));
    }

    private static boolean isAboutServer(Message request) {
        return ((HealthCheckRequest) request).getService().isEmpty();
    }

    private static HealthCheckResponse response(ServingStatus status) {
        return HealthCheckResponse.newBuilder().setStatus(status).build();
    }

    /** Sends the status, and then each change of it. */
    private final class Watch implements Call.Listener {
        private final Call call;
        private ServingStatus told = ServingStatus.UNKNOWN;
        private @Nullable Future<?> nextLook;

        Watch(Call call) {
            this.call = call;
            call.onEnd(this::stop);
        }

        @Override
        public void request(Message request) {
            call.memory().settle(WATCH_BYTES);
            if (isAboutServer(request)) look();
            else call.send(response(ServingStatus.SERVICE_UNKNOWN));
        }

        private void look() {
            ask(call, status -> {
                if (status != told) call.send(response(status));
                told = status;
                nextLook = call.exchange().schedule(WATCH_INTERVAL_NANOS, () -> call.attempt(this::look));
            });
        }

        private void stop() {
            if (nextLook != null) nextLook.cancel(false);
        }
    }
}
