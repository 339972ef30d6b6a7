package io.hedgerow.server.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.LeaseTimeToLiveResponse;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.server.proto.ResponseHeader;
import io.hedgerow.server.proto.ResponseOp;
import io.hedgerow.server.proto.TxnResponse;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The pieces must add up to what protobuf's own encoders give, and none may be large. */
class PiecesTest {
    private final Random random = new Random(1);

    @Test
    void ofListsAndOfLargeMessagesAtAnyDepth() {
        for (int count : new int[] {0, 1, 2, 40}) {
            List<KeyValue> entries = Stream.generate(this::entry).limit(count).toList();
            RangeResponse rest = RangeResponse.newBuilder()
                    .setHeader(ResponseHeader.newBuilder().setClusterId(-1))
                    .setMore(count > 1)
                    .setCount(count)
                    .build();
            RangeResponse range = rest.toBuilder().addAllKvs(entries).build();
            Reply listed = Reply.listing(rest, RangeResponse.KVS_FIELD_NUMBER, entries, Reply::of);
            check(listed, range);

            ResponseOp op = ResponseOp.newBuilder().setResponseRange(range).build();
            TxnResponse txn =
                    TxnResponse.newBuilder().addResponses(op).addResponses(op).build();
            check(Reply.of(txn), txn);
            Reply nested = Reply.listing(
                    ResponseOp.getDefaultInstance(),
                    ResponseOp.RESPONSE_RANGE_FIELD_NUMBER,
                    List.of(listed),
                    one -> one);
            check(
                    Reply.listing(
                            TxnResponse.getDefaultInstance(),
                            TxnResponse.RESPONSES_FIELD_NUMBER,
                            List.of(nested, nested),
                            one -> one),
                    txn);
        }
    }

    @Test
    void ofAListOfBytes() {
        List<ByteString> keys = Stream.generate(this::bytes).limit(30).toList();
        LeaseTimeToLiveResponse rest =
                LeaseTimeToLiveResponse.newBuilder().setID(7).setGrantedTTL(9).build();
        check(
                Reply.listing(rest, LeaseTimeToLiveResponse.KEYS_FIELD_NUMBER, keys, Reply.Blob::new),
                rest.toBuilder().addAllKeys(keys).build());
    }

    private static void check(Reply reply, Message whole) {
        assertThat(reply.size()).isEqualTo(whole.getSerializedSize());
        assertThat(joined(new ProtoPieces(new byte[0], reply))).isEqualTo(whole.toByteArray());
        assertThat(joined(new JsonPieces("<", reply, ">"))).isEqualTo(("<" + Json.print(whole) + ">").getBytes(UTF_8));
    }

    private static byte[] joined(Pieces pieces) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        while (pieces.hasNext()) {
            byte[] piece = pieces.next();
            assertThat(piece.length).isLessThan(3 * Pieces.PIECE_BYTES);
            all.writeBytes(piece);
        }
        return all.toByteArray();
    }

    private KeyValue entry() {
        return KeyValue.newBuilder()
                .setKey(bytes())
                .setValue(bytes())
                .setModRevision(random.nextInt(3))
                .setLease(random.nextLong())
                .build();
    }

    private ByteString bytes() {
        int[] lengths = {0, 1, 200, Pieces.PIECE_BYTES, Pieces.PIECE_BYTES + 1, 100_001};
        byte[] bytes = new byte[lengths[random.nextInt(lengths.length)]];
        random.nextBytes(bytes);
        return ByteString.copyFrom(bytes);
    }
}
