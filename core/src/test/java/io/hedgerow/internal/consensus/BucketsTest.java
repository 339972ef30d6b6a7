package io.hedgerow.internal.consensus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BucketsTest {
    @Test
    void footprintsConflictIfEitherIsAllOrTheyShareAKey() {
        Buckets none = Buckets.ofKeys(List.of());
        assertThat(keys(1, 4).conflictsWith(keys(3, 9))).isTrue();
        assertThat(keys(1, 4).conflictsWith(keys(4, 9))).isFalse();
        assertThat(none.conflictsWith(none)).isFalse();
        assertThat(none.conflictsWith(Buckets.ALL)).isTrue();
        assertThat(Buckets.ALL.conflictsWith(none)).isTrue();
    }

    @Test
    void aUnionHoldsTheBucketsOfBoth() {
        assertThat(keys(1, 60).union(keys(40, 100))).isEqualTo(keys(1, 100));
        assertThat(keys(1, 60).union(Buckets.ALL)).isEqualTo(Buckets.ALL);
    }

    @Test
    void keysReachEveryBucketButTheReservedOneAndSurviveTheCodec() {
        Buckets many = keys(-600_000, 600_000);
        assertThat(many.size()).isEqualTo(Buckets.COUNT - 1);
        assertThat(many.conflictsWith(Buckets.RESERVED)).isFalse();
        Encoder out = new Encoder();
        many.write(out);
        assertThat(Buckets.read(new Decoder(out.toByteArray()))).isEqualTo(many);
    }

    @Test
    void aBucketBeyondTheLastIsMalformed() {
        byte[] bytes = new Encoder().bool(false).varint(1).varint(Buckets.COUNT).toByteArray();
        assertThatThrownBy(() -> Buckets.read(new Decoder(bytes))).isInstanceOf(MalformedException.class);
    }

    private static Buckets keys(long from, long to) {
        return Buckets.ofKeys(LongStream.range(from, to).boxed().toList());
    }
}
