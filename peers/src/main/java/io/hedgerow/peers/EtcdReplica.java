package io.hedgerow.peers;

import io.hedgerow.lab.load.Workload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.Empty;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.thirdparty.com.google.protobuf.UnknownFieldSet;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.protobuf.ProtoUtils;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;

/**
 * A process that serves etcd's API with default settings. The client is the gRPC that Ratis bundles, and its few
 * messages are read and written by field number, so that no stubs are generated.
 */
final class EtcdReplica implements Replica {
    private static final int CLIENT_PORT = 0;
    private static final int PEER_PORT = 1;

    private static final MethodDescriptor<Empty, Empty> PUT = unary("etcdserverpb.KV/Put");
    private static final int PUT_KEY = 1;
    private static final int PUT_VALUE = 2;
    private static final MethodDescriptor<Empty, Empty> RANGE = unary("etcdserverpb.KV/Range");
    private static final int RANGE_KEY = 1;
    private static final int RANGE_ENTRIES = 2;

    private static final MethodDescriptor<Empty, Empty> STATUS = unary("etcdserverpb.Maintenance/Status");
    private static final int STATUS_HEADER = 1;
    private static final int STATUS_LEADER = 4;
    private static final MethodDescriptor<Empty, Empty> WATCH = unary("etcdserverpb.Watch/Watch").toBuilder()
            .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
            .build();
    private static final int WATCH_CREATE = 1;
    private static final int WATCH_KEY = 1;
    private static final int WATCH_RANGE_END = 2;
    private static final int WATCH_EVENTS = 11;
    private static final int HEADER_MEMBER = 2;
    private static final int HEADER_REVISION = 3;

    private final Process process;
    private final ManagedChannel channel;

    EtcdReplica(Seat seat, List<String> program) throws IOException {
        String clients = "http://" + seat.address(seat.member(), CLIENT_PORT);
        String peers = "http://" + seat.address(seat.member(), PEER_PORT);
        List<String> members = seat.eachMember(member -> "m" + member + "=http://" + seat.address(member, PEER_PORT));
        List<String> command = new ArrayList<>(program);
        command.addAll(List.of(
                "--name=m" + seat.member(),
                "--data-dir=" + seat.directory().resolve("data"),
                "--initial-cluster=" + String.join(",", members),
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients));
        process = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        channel = NettyChannelBuilder.forTarget(seat.address(seat.member(), CLIENT_PORT))
                .usePlaintext()
                .disableRetry()
                .directExecutor()
                .build();
    }

    private static MethodDescriptor<Empty, Empty> unary(String name) {
        MethodDescriptor.Marshaller<Empty> anyFields = ProtoUtils.marshaller(Empty.getDefaultInstance());
        return MethodDescriptor.newBuilder(anyFields, anyFields)
                .setFullMethodName(name)
                .setType(MethodDescriptor.MethodType.UNARY)
                .build();
    }

    @Override
    public boolean leads() {
        if (!process.isAlive()) throw new IllegalStateException("a member ended with status " + process.exitValue());
        try {
            UnknownFieldSet status = status();
            return number(status, STATUS_LEADER) == number(header(status), HEADER_MEMBER);
        } catch (StatusRuntimeException stillStarting) {
            channel.resetConnectBackoff();
            return false;
        }
    }

    @Override
    public void submit(byte[] command, Completion completion) {
        UnknownFieldSet put = UnknownFieldSet.newBuilder()
                .mergeLengthDelimitedField(PUT_KEY, ByteString.copyFrom(command, 1, Long.BYTES))
                .mergeLengthDelimitedField(
                        PUT_VALUE,
                        ByteString.copyFrom(command, Workload.HEADER_BYTES, command.length - Workload.HEADER_BYTES))
                .build();
        call(PUT, put, response -> true, completion);
    }

    /** Reads the command's key linearizably, and succeeds if it is there. */
    void get(byte[] command, Completion completion) {
        UnknownFieldSet get = UnknownFieldSet.newBuilder()
                .mergeLengthDelimitedField(RANGE_KEY, ByteString.copyFrom(command, 1, Long.BYTES))
                .build();
        call(RANGE, get, response -> response.hasField(RANGE_ENTRIES), completion);
    }

    /** Watches every key on a stream of its own, and tells how many events each response has. The first has none. */
    void watchAll(IntConsumer onResponse) {
        ByteString zero = ByteString.copyFrom(new byte[1]);
        UnknownFieldSet create = UnknownFieldSet.newBuilder()
                .mergeLengthDelimitedField(WATCH_KEY, zero)
                .mergeLengthDelimitedField(WATCH_RANGE_END, zero)
                .build();
        ClientCall<Empty, Empty> call = channel.newCall(WATCH, CallOptions.DEFAULT);
        ClientCall.Listener<Empty> listener = new ClientCall.Listener<>() {
            @Override
            public void onMessage(Empty response) {
                onResponse.accept(response.getUnknownFields()
                        .getField(WATCH_EVENTS)
                        .getLengthDelimitedList()
                        .size());
            }
        };
        call.start(listener, new Metadata());
        call.request(Integer.MAX_VALUE);
        call.sendMessage(Empty.newBuilder()
                .setUnknownFields(UnknownFieldSet.newBuilder()
                        .mergeLengthDelimitedField(WATCH_CREATE, create.toByteString())
                        .build())
                .build());
    }

    private void call(
            MethodDescriptor<Empty, Empty> method,
            UnknownFieldSet request,
            Predicate<UnknownFieldSet> isRight,
            Completion completion) {
        ClientCall<Empty, Empty> call = channel.newCall(method, CallOptions.DEFAULT);
        ClientCall.Listener<Empty> listener = new ClientCall.Listener<>() {
            private boolean right;

            @Override
            public void onMessage(Empty response) {
                right = isRight.test(response.getUnknownFields());
            }

            @Override
            public void onClose(Status status, Metadata trailers) {
                completion.ended(right && status.isOk());
            }
        };
        call.start(listener, new Metadata());
        call.request(1);
        call.sendMessage(Empty.newBuilder().setUnknownFields(request).build());
        call.halfClose();
    }

    /** An empty store is at revision 1, and each put adds one. */
    @Override
    public long applied() {
        return number(header(status()), HEADER_REVISION) - 1;
    }

    private UnknownFieldSet status() {
        CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(5, TimeUnit.SECONDS);
        return ClientCalls.blockingUnaryCall(channel, STATUS, options, Empty.getDefaultInstance())
                .getUnknownFields();
    }

    private static UnknownFieldSet header(UnknownFieldSet status) {
        try {
            return UnknownFieldSet.parseFrom(
                    status.getField(STATUS_HEADER).getLengthDelimitedList().get(0));
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long number(UnknownFieldSet message, int field) {
        return message.getField(field).getVarintList().stream().findFirst().orElse(0L);
    }

    @Override
    public void close() {
        channel.shutdownNow();
        process.destroyForcibly().onExit().join();
    }
}
