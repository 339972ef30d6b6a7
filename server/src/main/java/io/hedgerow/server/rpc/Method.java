package io.hedgerow.server.rpc;

import com.google.protobuf.Empty;
import com.google.protobuf.Message;
import java.util.List;
import java.util.function.Function;

/**
 * Something that can be called.
 *
 * @param name the gRPC service and method, as in {@code etcdserverpb.KV/Put}
 * @param gatewayPaths where the gateway serves it, after {@code /v3/}
 * @param request the default instance of its request type
 * @param handler starts a call, and returns what gets its requests
 */
public record Method(
        String name, List<String> gatewayPaths, Shape shape, Message request, Function<Call, Call.Listener> handler) {
    /** Which sides may send more than one message. */
    public enum Shape {
        UNARY,
        SERVER_STREAM,
        BOTH_STREAM
    }

    /** The service's part of the name. */
    public String service() {
        return name.substring(0, Math.max(0, name.indexOf('/')));
    }

    /** Stands in for a method that cannot be called. */
    public static Method failing(RpcException failure) {
        return new Method("", List.of(), Shape.UNARY, Empty.getDefaultInstance(), call -> {
            throw failure;
        });
    }
}
