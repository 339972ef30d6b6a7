package io.hedgerow.kv.internal.tree;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable sorted map: a change gives a new tree that shares all but one path with the old. So readers and
 * snapshots need no lock and no copy. It is a B+ tree, each of whose subtrees is a tree itself and knows its size, so
 * that it can serve as a list.
 */
public final class Tree<K, V> implements Iterable<V> {
    private static final int WIDEST = 32;
    private static final int NARROWEST = 8;
    private static final Object[] NOTHING = {};

    /** In a leaf, the key of each value; elsewhere, the least key of each child. */
    private final SortedKeys<K> keys;

    private final Object[] items;
    private final int height;
    private final int size;

    private Tree(SortedKeys<K> keys, Object[] items, int height, int size) {
        this.keys = keys;
        this.items = items;
        this.height = height;
        this.size = size;
    }

    public static <V> Tree<byte[], V> byBytes() {
        return new Tree<>(SortedKeys.none(Digits.BYTES), NOTHING, 0, 0);
    }

    public static <V> Tree<Long, V> byNumber() {
        return new Tree<>(SortedKeys.none(Digits.NUMBERS), NOTHING, 0, 0);
    }

    public int size() {
        return size;
    }

    public @Nullable V get(K key) {
        Tree<K, V> node = this;
        while (node.height > 0) node = node.child(node.childFor(key));
        int index = node.keys.search(key);
        return index < 0 ? null : node.value(index);
    }

    public Tree<K, V> with(K key, V value) {
        Tree<K, V> root = insert(key, value);
        if (root.items.length <= WIDEST) return root;
        return new Tree<K, V>(root.keys.slice(0, 1), new Object[] {root}, height + 1, root.size)
                .replacing(0, 1, root, root.size);
    }

    public Tree<K, V> without(K key) {
        if (get(key) == null) return this;
        Tree<K, V> root = remove(key);
        return root.height > 0 && root.items.length == 1 ? root.child(0) : root;
    }

    /** The values of the keys from {@code start} up to but not including {@code end}, in order. */
    public Walk between(K start, K end) {
        return new Walk(countBelow(start), countBelow(end));
    }

    @Override
    public Walk iterator() {
        return new Walk(0, size);
    }

    /** The values in order, with no copy. */
    public List<V> asList() {
        return new AbstractList<>() {
            @Override
            public V get(int index) {
                return new Walk(Objects.checkIndex(index, size), size).next();
            }

            @Override
            public Iterator<V> iterator() {
                return Tree.this.iterator();
            }

            @Override
            public int size() {
                return size;
            }
        };
    }

    int height() {
        return height;
    }

    private int countBelow(K key) {
        if (height == 0) {
            int index = keys.search(key);
            return index < 0 ? ~index : index;
        }
        int index = childFor(key);
        return sizeOfChildren(0, index) + child(index).countBelow(key);
    }

    /** The result may be one item too wide, which is for its parent to mend. */
    private Tree<K, V> insert(K key, V value) {
        if (height > 0) {
            int index = childFor(key);
            Tree<K, V> changed = child(index).insert(key, value);
            return replacing(index, index + 1, changed, size + changed.size - child(index).size);
        }
        int index = keys.search(key);
        if (index >= 0) return withItem(index, value, size);
        return splice(~index, ~index, new Object[] {key}, new Object[] {value}, size + 1);
    }

    /** Removes a key that is present. The result may be one item too narrow, which is for its parent to mend. */
    private Tree<K, V> remove(K key) {
        if (height == 0) {
            int index = keys.search(key);
            return splice(index, index + 1, NOTHING, NOTHING, size - 1);
        }
        int index = childFor(key);
        Tree<K, V> changed = child(index).remove(key);
        if (changed.items.length >= NARROWEST) return replacing(index, index + 1, changed, size - 1);
        if (index == 0) return replacing(0, 2, changed.followedBy(child(1)), size - 1);
        return replacing(index - 1, index + 1, child(index - 1).followedBy(changed), size - 1);
    }

    /** Puts a node in the place of some children, in two halves if it is too wide. */
    private Tree<K, V> replacing(int from, int to, Tree<K, V> node, int newSize) {
        K least = node.keys.get(0);
        int width = node.items.length;
        if (width > WIDEST) {
            Object[] halves = {node.slice(0, width / 2), node.slice(width / 2, width)};
            return splice(from, to, new Object[] {least, node.keys.get(width / 2)}, halves, newSize);
        }
        if (to == from + 1 && isSame(least, keys.get(from))) return withItem(from, node, newSize);
        return splice(from, to, new Object[] {least}, new Object[] {node}, newSize);
    }

    @SuppressWarnings("ReferenceEquality") // comparing the contents would cost a cache miss
    private static boolean isSame(Object one, Object other) {
        return one == other;
    }

    private Tree<K, V> withItem(int index, Object item, int newSize) {
        Object[] changed = items.clone();
        changed[index] = item;
        return new Tree<>(keys, changed, height, newSize);
    }

    private Tree<K, V> splice(int from, int to, Object[] newKeys, Object[] newItems, int newSize) {
        return new Tree<>(
                keys.splice(from, to, newKeys), SortedKeys.splice(items, from, to, newItems), height, newSize);
    }

    private Tree<K, V> slice(int from, int to) {
        int sliceSize = height == 0 ? to - from : sizeOfChildren(from, to);
        return new Tree<>(keys.slice(from, to), Arrays.copyOfRange(items, from, to), height, sliceSize);
    }

    private Tree<K, V> followedBy(Tree<K, V> greater) {
        Object[] both = SortedKeys.splice(items, items.length, items.length, greater.items);
        return new Tree<>(keys.followedBy(greater.keys), both, height, size + greater.size);
    }

    private int childFor(K key) {
        int index = keys.search(key);
        return index >= 0 ? index : Math.max(0, ~index - 1);
    }

    private int sizeOfChildren(int from, int to) {
        int sum = 0;
        for (int index = from; index < to; index++) sum += child(index).size;
        return sum;
    }

    @SuppressWarnings("unchecked") // above the leaves, every item is a subtree
    private Tree<K, V> child(int index) {
        return (Tree<K, V>) items[index];
    }

    @SuppressWarnings("unchecked") // in a leaf, every item is a value
    private V value(int index) {
        return (V) items[index];
    }

    /** Walks the values by rank, and comes down from the root once for each leaf. */
    public final class Walk implements Iterator<V> {
        private final int end;
        private int rank;
        private Tree<K, V> leaf = Tree.this;
        private int index = Integer.MAX_VALUE;

        private Walk(int start, int end) {
            rank = start;
            this.end = end;
        }

        @Override
        public boolean hasNext() {
            return rank < end;
        }

        @Override
        public V next() {
            if (!hasNext()) throw new NoSuchElementException();
            if (index >= leaf.items.length) descend();
            rank++;
            return leaf.value(index++);
        }

        /** The key of the value that {@link #next} gave last. */
        public K key() {
            return leaf.keys.get(index - 1);
        }

        private void descend() {
            leaf = Tree.this;
            index = rank;
            while (leaf.height > 0) {
                int child = 0;
                while (index >= leaf.child(child).size) index -= leaf.child(child++).size;
                leaf = leaf.child(child);
            }
        }
    }
}
