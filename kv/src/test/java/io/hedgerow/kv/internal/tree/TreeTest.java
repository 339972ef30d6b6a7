package io.hedgerow.kv.internal.tree;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.kv.model.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class TreeTest {
    private static final int STEPS_PER_TIDE = 6000;

    private final Random random = new Random(1);

    @Test
    void behavesAsASortedMapOfNumbers() {
        checkAgainstTreeMap(
                Tree.byNumber(), Long::compare, () -> random.nextLong(-4000, 4000) << random.nextInt(2) * 50);
    }

    /** Keys that share long prefixes, differ only far in, end in zeros, or are prefixes of each other. */
    @Test
    void behavesAsASortedMapOfBytes() {
        byte[] letters = {0, 1, 0x7f, (byte) 0x80, (byte) 0xff};
        checkAgainstTreeMap(Tree.byBytes(), Arrays::compareUnsigned, () -> {
            Bytes key = Bytes.EMPTY;
            for (int parts = random.nextInt(6); parts > 0; parts--) {
                byte[] part = new byte[random.nextInt(3) == 0 ? 9 : 1];
                part[part.length - 1] = letters[random.nextInt(letters.length)];
                key = key.concat(Bytes.copyOf(part));
            }
            return key.toArray();
        });
    }

    @Test
    void staysShallowWhenKeysComeAndGoInOrder() {
        Tree<Long, Long> tree = Tree.byNumber();
        for (long key = 0; key < 50_000; key++) tree = tree.with(key, key).with(-key, key);
        assertThat(tree.height()).isLessThanOrEqualTo(4);
        for (long key = -50_000; key < 49_900; key++) tree = tree.without(key);
        assertThat(tree.height()).isOne();
    }

    /** Grows the tree to three levels and empties it, twice. */
    private <K> void checkAgainstTreeMap(Tree<K, Integer> empty, Comparator<K> order, Supplier<K> keys) {
        TreeMap<K, Integer> expected = new TreeMap<>(order);
        Tree<K, Integer> tree = empty;
        Tree<K, Integer> old = tree;
        List<Integer> oldValues = List.of();
        int tallest = 0;
        for (int step = 0; step < 4 * STEPS_PER_TIDE; step++) {
            boolean rising = step / STEPS_PER_TIDE % 2 == 0;
            K key = keys.get();
            if (random.nextInt(10) < (rising ? 8 : 1)) {
                expected.put(key, step);
                tree = tree.with(key, step);
            } else {
                if (!rising && !expected.isEmpty()) {
                    key = Objects.requireNonNullElse(expected.ceilingKey(key), expected.firstKey());
                }
                expected.remove(key);
                tree = tree.without(key);
            }
            K other = keys.get();
            assertThat(tree.get(key)).isEqualTo(expected.get(key));
            assertThat(tree.get(other)).isEqualTo(expected.get(other));
            assertThat(tree.size()).isEqualTo(expected.size());
            tallest = Math.max(tallest, tree.height());
            if (step % 20 != 0) continue;

            List<Integer> between = order.compare(key, other) > 0
                    ? List.of()
                    : List.copyOf(expected.subMap(key, other).values());
            List<Integer> walked = new ArrayList<>();
            for (var walk = tree.between(key, other); walk.hasNext(); ) {
                Integer value = walk.next();
                assertThat(expected.get(walk.key())).isEqualTo(value);
                walked.add(value);
            }
            assertThat(walked).isEqualTo(between);
            assertThat(listOf(old)).as("an old version").isEqualTo(oldValues);
            old = tree;
            oldValues = List.copyOf(expected.values());
        }
        assertThat(tallest).isGreaterThanOrEqualTo(2);
        assertThat(tree.height()).isZero();
    }

    private static List<Integer> listOf(Iterable<Integer> values) {
        List<Integer> list = new ArrayList<>();
        values.forEach(list::add);
        return list;
    }
}
