package io.hedgerow.server.client;

import com.google.protobuf.ByteString;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.etcd.Messages;
import io.hedgerow.server.proto.DeleteRangeRequest;
import io.hedgerow.server.proto.DeleteRangeResponse;
import io.hedgerow.server.proto.PutRequest;
import io.hedgerow.server.proto.PutResponse;
import io.hedgerow.server.proto.RangeRequest;
import io.hedgerow.server.proto.RangeResponse;
import java.io.IOException;
import java.io.InputStream;

/** The three calls that a newcomer needs. */
public record Keys(Gateway gateway) {
    private static final int LARGEST_VALUE_BYTES = 10 << 20;

    /** Reads a value to its end, unless it is larger than any server would take. */
    public static byte[] readValue(InputStream in) throws IOException {
        byte[] value = in.readNBytes(LARGEST_VALUE_BYTES + 1);
        if (value.length > LARGEST_VALUE_BYTES) throw new IOException("the value is too large: it is over 10 MiB");
        return value;
    }

    public PutResponse put(String key, byte[] value) throws IOException {
        PutRequest request = PutRequest.newBuilder()
                .setKey(ByteString.copyFromUtf8(key))
                .setValue(ByteString.copyFrom(value))
                .build();
        return gateway.call("kv/put", request, PutResponse.getDefaultInstance());
    }

    /** Reads at a revision, or the newest for 0, and at most {@code limit} keys, or all for 0. */
    public RangeResponse get(KeyRange range, long revision, long limit) throws IOException {
        return gateway.call("kv/range", range(range, revision, limit), RangeResponse.getDefaultInstance());
    }

    static RangeRequest range(KeyRange range, long revision, long limit) {
        return RangeRequest.newBuilder()
                .setKey(Messages.keyOf(range))
                .setRangeEnd(Messages.endOf(range))
                .setRevision(revision)
                .setLimit(limit)
                .build();
    }

    public DeleteRangeResponse delete(KeyRange range) throws IOException {
        DeleteRangeRequest request = DeleteRangeRequest.newBuilder()
                .setKey(Messages.keyOf(range))
                .setRangeEnd(Messages.endOf(range))
                .build();
        return gateway.call("kv/deleterange", request, DeleteRangeResponse.getDefaultInstance());
    }
}
