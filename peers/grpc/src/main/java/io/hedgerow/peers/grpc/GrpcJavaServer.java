package io.hedgerow.peers.grpc;

import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.hedgerow.server.http.Loops;
import io.hedgerow.server.http.Ports;
import io.hedgerow.server.proto.RangeRequest;
import io.hedgerow.server.proto.RangeResponse;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;

/**
 * Serves the {@link RangeCall} with grpc-java, set up like {@link OwnServer}: the same event loops and sockets, the same
 * fixed window for each stream, and handlers that run on the loop.
 */
final class GrpcJavaServer {
    static final MethodDescriptor<RangeRequest, RangeResponse> RANGE = MethodDescriptor.newBuilder(
                    ProtoUtils.marshaller(RangeRequest.getDefaultInstance()),
                    ProtoUtils.marshaller(RangeResponse.getDefaultInstance()))
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName(RangeCall.NAME)
            .build();

    private static final int WINDOW_BYTES = 1 << 20;

    private GrpcJavaServer() {}

    public static void main(String[] args) throws IOException {
        ServerServiceDefinition service = ServerServiceDefinition.builder(
                        Objects.requireNonNull(RANGE.getServiceName()))
                .addMethod(RANGE, ServerCalls.asyncUnaryCall((request, response) -> {
                    response.onNext(RangeCall.answer(request));
                    response.onCompleted();
                }))
                .build();
        EventLoopGroup loops = Loops.start("grpc-java", Ports.THREADS);
        Server server = NettyServerBuilder.forAddress(
                        new InetSocketAddress(ServerProcess.HOST, Integer.parseInt(args[0])))
                .bossEventLoopGroup(loops)
                .workerEventLoopGroup(loops)
                .channelType(Loops.serverSocket())
                .directExecutor()
                .flowControlWindow(WINDOW_BYTES)
                .maxInboundMessageSize(ServerProcess.MAX_MESSAGE_BYTES)
                .addService(service)
                .build()
                .start();
        try {
            Meter.serve();
        } finally {
            server.shutdownNow();
            Loops.stop(loops);
        }
    }
}
