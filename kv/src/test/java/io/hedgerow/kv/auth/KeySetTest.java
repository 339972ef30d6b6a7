package io.hedgerow.kv.auth;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeySetTest {
    /** Every range begins and ends at one of these, so they stand for all keys. */
    private static final List<Bytes> KEYS = Stream.of("", "a", "a\0", "a\0\0", "b", "b/", "c", "d", "\u00ff")
            .map(Bytes::of)
            .toList();

    private final Random random = new Random(1);

    @Test
    void coversARangeExactlyIfEachOfItsKeysLiesInSomePart() {
        int covered = 0;
        for (int round = 0; round < 5000; round++) {
            List<KeyRange> parts =
                    Stream.generate(this::range).limit(random.nextInt(6)).toList();
            KeyRange asked = range();
            boolean expected = KEYS.stream()
                    .filter(key -> asked.contains(key) || key.equals(asked.start()))
                    .allMatch(key -> parts.stream().anyMatch(part -> part.contains(key)));

            assertThat(new KeySet(parts).covers(asked))
                    .as("%s in %s", asked, parts)
                    .isEqualTo(expected);
            if (expected) covered++;
        }
        assertThat(covered).isBetween(1000, 4000);
    }

    private KeyRange range() {
        return new KeyRange(key(), random.nextInt(8) == 0 ? null : key());
    }

    private Bytes key() {
        return KEYS.get(random.nextInt(KEYS.size()));
    }
}
