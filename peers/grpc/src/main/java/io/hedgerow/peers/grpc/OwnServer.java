package io.hedgerow.peers.grpc;

import io.hedgerow.server.http.Ports;
import io.hedgerow.server.memory.Memory;
import io.hedgerow.server.proto.RangeRequest;
import io.hedgerow.server.rpc.Code;
import io.hedgerow.server.rpc.GrpcCall;
import io.hedgerow.server.rpc.Method;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Serves the {@link RangeCall} as {@code hedgerow serve} would, with its accounting of memory switched on. */
final class OwnServer {
    private OwnServer() {}

    public static void main(String[] args) throws IOException {
        Method range = new Method(
                RangeCall.NAME, List.of(), Method.Shape.UNARY, RangeRequest.getDefaultInstance(), call -> request -> {
                    call.send(RangeCall.answer((RangeRequest) request));
                    call.finish();
                });
        Map<String, Method> methods = Map.of("/" + RangeCall.NAME, range);
        Method unknown = Method.failing(Code.UNIMPLEMENTED.because("no such method"));
        try (Ports ports = new Ports(Memory.ofHeap(), Throwable::printStackTrace)) {
            ports.listen(
                    ServerProcess.HOST.getHostAddress(),
                    Integer.parseInt(args[0]),
                    null,
                    exchange -> GrpcCall.start(
                            exchange, methods.getOrDefault(exchange.path(), unknown), ServerProcess.MAX_MESSAGE_BYTES));
            Meter.serve();
        }
    }
}
