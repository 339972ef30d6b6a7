package io.hedgerow.peers.grpc;

import com.google.protobuf.ByteString;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.RangeRequest;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.server.proto.ResponseHeader;

/** The call that both servers answer: etcd's read of one key, with no store behind it. */
final class RangeCall {
    static final String NAME = "etcdserverpb.KV/Range";
    static final RangeRequest REQUEST = RangeRequest.newBuilder()
            .setKey(ByteString.copyFromUtf8("/registry/pods/0"))
            .build();

    private static final ByteString VALUE = ByteString.copyFrom(new byte[128]);

    private RangeCall() {}

    static RangeResponse answer(RangeRequest request) {
        return RangeResponse.newBuilder()
                .setHeader(ResponseHeader.newBuilder().setRevision(1))
                .addKvs(KeyValue.newBuilder().setKey(request.getKey()).setValue(VALUE))
                .setCount(1)
                .build();
    }
}
