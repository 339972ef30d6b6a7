package io.hedgerow.peers;

import io.hedgerow.lab.load.Sink.Completion;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.Empty;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.thirdparty.com.google.protobuf.UnknownFieldSet;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.ClientInterceptors;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.protobuf.ProtoUtils;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.MetadataUtils;

/**
 * One connection to a server of etcd's API. It uses the gRPC that Ratis bundles, and reads and writes its few messages by
 * field number, so that no stubs are generated. Nothing is retried.
 */
final class EtcdClient implements AutoCloseable {
    private static final MethodDescriptor<Empty, Empty> PUT = unary("etcdserverpb.KV/Put");
    private static final int PUT_KEY = 1;
    private static final int PUT_VALUE = 2;
    private static final MethodDescriptor<Empty, Empty> RANGE = unary("etcdserverpb.KV/Range");
    private static final int RANGE_KEY = 1;
    private static final int RANGE_SERIALIZABLE = 7;
    private static final int RANGE_ENTRIES = 2;
    private static final MethodDescriptor<Empty, Empty> TXN = unary("etcdserverpb.KV/Txn");
    private static final int TXN_SUCCESS = 2;
    private static final int OPERATION_PUT = 2;
    private static final MethodDescriptor<Empty, Empty> COMPACT = unary("etcdserverpb.KV/Compact");
    private static final int COMPACT_REVISION = 1;
    private static final MethodDescriptor<Empty, Empty> DEFRAGMENT = unary("etcdserverpb.Maintenance/Defragment");
    private static final MethodDescriptor<Empty, Empty> MEMBER_ADD = unary("etcdserverpb.Cluster/MemberAdd");
    private static final int MEMBER_ADD_URLS = 1;
    private static final int MEMBER_ADD_LEARNER = 2;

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

    private static final Metadata.Key<String> TOKEN = Metadata.Key.of("token", Metadata.ASCII_STRING_MARSHALLER);

    private final ManagedChannel channel;
    private volatile String token = "";

    /** What a member says of itself. */
    record MemberStatus(boolean leads, long revision) {}

    EtcdClient(String address) {
        channel = NettyChannelBuilder.forTarget(address)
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

    void put(ByteString key, ByteString value, Completion completion) {
        call(PUT, putOf(key, value), response -> true, completion);
    }

    /** Puts many keys in one transaction. */
    void putAll(Map<ByteString, ByteString> entries, Completion completion) {
        UnknownFieldSet.Builder transaction = UnknownFieldSet.newBuilder();
        entries.forEach((key, value) -> transaction.mergeLengthDelimitedField(
                TXN_SUCCESS,
                UnknownFieldSet.newBuilder()
                        .mergeLengthDelimitedField(
                                OPERATION_PUT, putOf(key, value).toByteString())
                        .build()
                        .toByteString()));
        call(TXN, transaction.build(), response -> true, completion);
    }

    private static UnknownFieldSet putOf(ByteString key, ByteString value) {
        return UnknownFieldSet.newBuilder()
                .mergeLengthDelimitedField(PUT_KEY, key)
                .mergeLengthDelimitedField(PUT_VALUE, value)
                .build();
    }

    /** Succeeds if the key is there and its value, which is an entry's last field, ends as given. */
    void get(ByteString key, ByteString valueEnd, boolean serializable, Completion completion) {
        UnknownFieldSet.Builder get = UnknownFieldSet.newBuilder().mergeLengthDelimitedField(RANGE_KEY, key);
        if (serializable) get.mergeVarintField(RANGE_SERIALIZABLE, 1);
        Predicate<UnknownFieldSet> isRight = response -> response.hasField(RANGE_ENTRIES)
                && response.getField(RANGE_ENTRIES)
                        .getLengthDelimitedList()
                        .get(0)
                        .endsWith(valueEnd);
        call(RANGE, get.build(), isRight, completion);
    }

    void compact(long revision, Completion completion) {
        UnknownFieldSet.Field number =
                UnknownFieldSet.Field.newBuilder().addVarint(revision).build();
        call(
                COMPACT,
                UnknownFieldSet.newBuilder().addField(COMPACT_REVISION, number).build(),
                response -> true,
                completion);
    }

    void defragment(Completion completion) {
        call(DEFRAGMENT, UnknownFieldSet.getDefaultInstance(), response -> true, completion);
    }

    void addLearner(String peerUrl, Completion completion) {
        UnknownFieldSet add = UnknownFieldSet.newBuilder()
                .mergeLengthDelimitedField(MEMBER_ADD_URLS, ByteString.copyFromUtf8(peerUrl))
                .mergeVarintField(MEMBER_ADD_LEARNER, 1)
                .build();
        call(MEMBER_ADD, add, response -> true, completion);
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
        call.start(listener, headers());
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
        call.start(listener, headers());
        call.request(1);
        call.sendMessage(Empty.newBuilder().setUnknownFields(request).build());
        call.halfClose();
    }

    /** Calls a method of the Auth service, and waits for its response. */
    UnknownFieldSet auth(String method, UnknownFieldSet request) {
        return await(unary("etcdserverpb.Auth/" + method), request);
    }

    /** Sends a token with every later call. */
    void useToken(String given) {
        token = given;
    }

    private Metadata headers() {
        Metadata headers = new Metadata();
        if (!token.isEmpty()) headers.put(TOKEN, token);
        return headers;
    }

    private UnknownFieldSet await(MethodDescriptor<Empty, Empty> method, UnknownFieldSet request) {
        return ClientCalls.blockingUnaryCall(
                        ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers())),
                        method,
                        CallOptions.DEFAULT.withDeadlineAfter(5, TimeUnit.SECONDS),
                        Empty.newBuilder().setUnknownFields(request).build())
                .getUnknownFields();
    }

    /** Empty if the member does not answer. */
    Optional<MemberStatus> status() {
        try {
            UnknownFieldSet status = await(STATUS, UnknownFieldSet.getDefaultInstance());
            UnknownFieldSet header = header(status);
            boolean leads = number(status, STATUS_LEADER) == number(header, HEADER_MEMBER);
            return Optional.of(new MemberStatus(leads, number(header, HEADER_REVISION)));
        } catch (StatusRuntimeException stillStarting) {
            dialAgainSoon();
            return Optional.empty();
        }
    }

    long revision() {
        return status().orElseThrow(() -> new IllegalStateException("a member does not answer"))
                .revision();
    }

    /** gRPC would wait for seconds before it dialled a member that has refused it. */
    void dialAgainSoon() {
        channel.resetConnectBackoff();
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
    }
}
