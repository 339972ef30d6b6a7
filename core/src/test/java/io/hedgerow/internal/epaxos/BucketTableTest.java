package io.hedgerow.internal.epaxos;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BucketTableTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 13, 5_000, 1_000_000})
    void itAgreesWithAMapBeforeAndAfterASnapshot(int puts) {
        BucketTable table = new BucketTable();
        Map<Integer, Long> expected = new HashMap<>();
        Random random = new Random(puts);
        for (long number = 1; number <= puts; number++) {
            int bucket = random.nextInt(Buckets.COUNT);
            table.put(bucket, number);
            expected.put(bucket, number);
        }
        Encoder out = new Encoder();
        table.write(out);
        BucketTable restored = new BucketTable();
        restored.read(new Decoder(out.toByteArray()));

        assertThat(IntStream.range(0, Buckets.COUNT).filter(bucket -> {
                    long number = expected.getOrDefault(bucket, 0L);
                    return table.get(bucket) != number || restored.get(bucket) != number;
                }))
                .isEmpty();
        assertThat(out.size()).isLessThanOrEqualTo(3 + 5 * expected.size());
    }
}
