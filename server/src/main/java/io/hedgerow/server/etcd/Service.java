package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.rpc.Method;
import io.hedgerow.server.rpc.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Collects the methods of one gRPC service. */
final class Service {
    private final String name;
    private final List<Method> methods = new ArrayList<>();

    Service(String name) {
        this.name = name;
    }

    /** Adds a method with one request and one response. */
    <Q extends Message> Service unary(
            String method, Q request, Function<Q, CompletableFuture<? extends Message>> handler, String... paths) {
        return single(
                method, Method.Shape.UNARY, request, (call, message) -> answer(call, handler.apply(message)), paths);
    }

    /** The same, for a handler that needs to know its caller. */
    <Q extends Message> Service unary(
            String method,
            Q request,
            BiFunction<Call, Q, CompletableFuture<? extends Message>> handler,
            String... paths) {
        return waiting(method, request, (call, message) -> answer(call, handler.apply(call, message)), paths);
    }

    /** Adds a method with one request and one response, whose handler needs the call itself. */
    <Q extends Message> Service waiting(String method, Q request, BiConsumer<Call, Q> handler, String... paths) {
        return single(method, Method.Shape.UNARY, request, handler, paths);
    }

    Service stream(
            String method,
            Method.Shape shape,
            Message request,
            Function<Call, Call.Listener> handler,
            String... paths) {
        methods.add(new Method(name + "/" + method, List.of(paths), shape, request, handler));
        return this;
    }

    @SuppressWarnings("unchecked") // a call parses its requests with the prototype's own parser
    private <Q extends Message> Service single(
            String method, Method.Shape shape, Q request, BiConsumer<Call, Q> handler, String... paths) {
        return stream(method, shape, request, call -> message -> handler.accept(call, (Q) message), paths);
    }

    List<Method> methods() {
        return methods;
    }

    /** Ends a call with a response, once that is ready. */
    static void answer(Call call, CompletableFuture<? extends Message> response) {
        then(call, response, message -> {
            call.send(message);
            call.finish();
        });
    }

    /** The same for one that may be long. */
    static void reply(Call call, CompletableFuture<Reply> response) {
        then(call, response, reply -> {
            call.send(reply);
            call.finish();
        });
    }

    /** Goes on with a call on its loop once a step is done, or fails it with etcd's status for what either throws. */
    static <T> void then(Call call, CompletableFuture<T> step, Consumer<T> next) {
        call.after(step, (value, failure) -> {
            if (failure != null) throw Errors.translate(failure);
            try {
                next.accept(value);
            } catch (RuntimeException thrown) {
                call.exchange().stopOnError(thrown);
                throw Errors.translate(thrown);
            }
        });
    }
}
