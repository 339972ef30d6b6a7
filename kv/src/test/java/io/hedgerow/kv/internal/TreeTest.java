package io.hedgerow.kv.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class TreeTest {
    @Test
    void behavesAsASortedMapAndLeavesOldVersionsAlone() {
        Random random = new Random(1);
        TreeMap<Integer, Integer> expected = new TreeMap<>();
        Tree<Integer, Integer> tree = Tree.empty();
        for (int step = 0; step < 5000; step++) {
            Tree<Integer, Integer> old = tree;
            List<Integer> oldValues = List.copyOf(expected.values());
            int key = random.nextInt(200);
            if (random.nextInt(3) == 0) {
                expected.remove(key);
                tree = tree.without(key);
            } else {
                expected.put(key, step);
                tree = tree.with(key, step);
            }
            int start = random.nextInt(200);
            int end = start + random.nextInt(50);
            assertThat(tree.get(start)).isEqualTo(expected.get(start));
            assertThat(listOf(tree.between(start, end)))
                    .isEqualTo(List.copyOf(expected.subMap(start, end).values()));
            assertThat(tree.count(start, end))
                    .isEqualTo(expected.subMap(start, end).size());
            assertThat(tree.count(start, null))
                    .isEqualTo(expected.tailMap(start).size());
            assertThat(listOf(old)).isEqualTo(oldValues);
        }
    }

    @Test
    void staysShallowWhenKeysComeAndGoInOrder() {
        Tree<Integer, Integer> tree = Tree.empty();
        for (int key = 0; key < 50_000; key++) tree = tree.with(key, key).with(-key, key);
        assertThat(tree.height()).isLessThanOrEqualTo(2 * 17);
        for (int key = -50_000; key < 49_000; key++) tree = tree.without(key);
        assertThat(tree.height()).isLessThanOrEqualTo(2 * 10);
    }

    private static List<Integer> listOf(Iterable<Integer> values) {
        List<Integer> list = new ArrayList<>();
        values.forEach(list::add);
        return list;
    }
}
