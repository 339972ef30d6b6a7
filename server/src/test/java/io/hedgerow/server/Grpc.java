package io.hedgerow.server;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.hedgerow.server.proto.PutRequest;
import io.hedgerow.server.proto.PutResponse;
import io.hedgerow.server.proto.RangeRequest;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.server.proto.WatchResponse;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** One connection of the stock gRPC client, to Hedgerow or to etcd. */
final class Grpc implements AutoCloseable {
    private static final long PATIENCE_SECONDS = 60;

    private static final Metadata.Key<String> TOKEN = Metadata.Key.of("token", Metadata.ASCII_STRING_MARSHALLER);

    /** Sent with each call, unless it is empty. */
    String token = "";

    private final ManagedChannel channel;

    Grpc(int port) {
        channel = NettyChannelBuilder.forAddress("127.0.0.1", port)
                .usePlaintext()
                .directExecutor()
                .maxInboundMessageSize(64 << 20)
                .build();
    }

    static ByteString bytes(String text) {
        return ByteString.copyFromUtf8(text);
    }

    <R extends Message> R call(String method, Message request, R response) {
        CallOptions options =
                CallOptions.DEFAULT.withWaitForReady().withDeadlineAfter(PATIENCE_SECONDS, TimeUnit.SECONDS);
        return call(method, request, response, options);
    }

    <R extends Message> R call(String method, Message request, R response, CallOptions options) {
        return ClientCalls.blockingUnaryCall(
                withToken(), describe(method, MethodDescriptor.MethodType.UNARY, response), options, request);
    }

    long put(String key, String value) {
        PutRequest request = PutRequest.newBuilder()
                .setKey(bytes(key))
                .setValue(bytes(value))
                .build();
        return call("etcdserverpb.KV/Put", request, PutResponse.getDefaultInstance())
                .getHeader()
                .getRevision();
    }

    RangeResponse all() {
        return call(
                "etcdserverpb.KV/Range",
                RangeRequest.newBuilder()
                        .setKey(bytes("\0"))
                        .setRangeEnd(bytes("\0"))
                        .build(),
                RangeResponse.getDefaultInstance());
    }

    Duplex<WatchResponse> watch() {
        return open("etcdserverpb.Watch/Watch", WatchResponse.getDefaultInstance(), new Metadata());
    }

    <R extends Message> Duplex<R> open(String method, R response, Metadata metadata) {
        return new Duplex<>(
                withToken()
                        .newCall(
                                describe(method, MethodDescriptor.MethodType.BIDI_STREAMING, response),
                                CallOptions.DEFAULT.withWaitForReady()),
                metadata);
    }

    private Channel withToken() {
        Metadata headers = new Metadata();
        if (!token.isEmpty()) headers.put(TOKEN, token);
        return ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }

    private static <R extends Message> MethodDescriptor<Message, R> describe(
            String method, MethodDescriptor.MethodType type, R response) {
        return MethodDescriptor.newBuilder(ProtoUtils.<Message>marshaller(response), ProtoUtils.marshaller(response))
                .setFullMethodName(method)
                .setType(type)
                .build();
    }

    /** A stream that reads only what it is asked for, so that a test can play a slow client. */
    static final class Duplex<R> implements AutoCloseable {
        private final ClientCall<Message, R> call;
        private final BlockingQueue<Supplier<R>> arrived = new LinkedBlockingQueue<>();

        Duplex(ClientCall<Message, R> call, Metadata metadata) {
            this.call = call;
            call.start(
                    new ClientCall.Listener<>() {
                        @Override
                        public void onMessage(R message) {
                            arrived.add(() -> message);
                        }

                        @Override
                        public void onClose(Status status, Metadata trailers) {
                            arrived.add(() -> {
                                throw status.asRuntimeException();
                            });
                        }
                    },
                    metadata);
        }

        Duplex<R> send(Message.Builder request) {
            call.sendMessage(request.build());
            return this;
        }

        Duplex<R> endRequests() {
            call.halfClose();
            return this;
        }

        R next() {
            call.request(1);
            try {
                return Objects.requireNonNull(arrived.poll(PATIENCE_SECONDS, TimeUnit.SECONDS), "no response came")
                        .get();
            } catch (InterruptedException interrupted) {
                throw new AssertionError(interrupted);
            }
        }

        @Override
        public void close() {
            call.cancel("done", null);
        }
    }
}
