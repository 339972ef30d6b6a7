package io.hedgerow.kv.internal;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * An immutable sorted map: a change gives a new tree that shares all but one path with the old. So readers and
 * snapshots need no lock and no copy. It is balanced by weight, with Hirai and Yamamoto's parameters (3, 2), and the
 * weights count any range in logarithmic time.
 */
public final class Tree<K extends Comparable<K>, V> implements Iterable<V> {
    private static final int MAX_IMBALANCE = 3;
    private static final int SINGLE_ROTATION_BELOW = 2;

    private record Node<K, V>(
            K key,
            V value,
            @Nullable Node<K, V> left,
            @Nullable Node<K, V> right,
            int size) {
        Node<K, V> with(@Nullable Node<K, V> newLeft, @Nullable Node<K, V> newRight) {
            return new Node<>(key, value, newLeft, newRight, sizeOf(newLeft) + sizeOf(newRight) + 1);
        }
    }

    private final @Nullable Node<K, V> root;

    private Tree(@Nullable Node<K, V> root) {
        this.root = root;
    }

    public static <K extends Comparable<K>, V> Tree<K, V> empty() {
        return new Tree<K, V>(null);
    }

    public int size() {
        return sizeOf(root);
    }

    public @Nullable V get(K key) {
        Node<K, V> node = root;
        while (node != null) {
            int order = key.compareTo(node.key);
            if (order == 0) return node.value;
            node = order < 0 ? node.left : node.right;
        }
        return null;
    }

    public Tree<K, V> with(K key, V value) {
        return new Tree<>(insert(root, key, value));
    }

    public Tree<K, V> without(K key) {
        return new Tree<>(remove(root, key));
    }

    /** How many keys lie from {@code start} up to {@code end}, or to the last if that is null. */
    public int count(K start, @Nullable K end) {
        return Math.max(0, (end == null ? size() : countBelow(end)) - countBelow(start));
    }

    /** The values of the keys that {@link #count} counts, in order. */
    public Iterable<V> between(K start, @Nullable K end) {
        return () -> new Cursor(start, end);
    }

    @Override
    public Iterator<V> iterator() {
        return new Cursor(null, null);
    }

    int height() {
        return heightOf(root);
    }

    private static int heightOf(@Nullable Node<?, ?> node) {
        return node == null ? 0 : 1 + Math.max(heightOf(node.left), heightOf(node.right));
    }

    private static int sizeOf(@Nullable Node<?, ?> node) {
        return node == null ? 0 : node.size;
    }

    private int countBelow(K key) {
        int count = 0;
        Node<K, V> node = root;
        while (node != null) {
            if (key.compareTo(node.key) <= 0) {
                node = node.left;
            } else {
                count += sizeOf(node.left) + 1;
                node = node.right;
            }
        }
        return count;
    }

    private Node<K, V> insert(@Nullable Node<K, V> node, K key, V value) {
        if (node == null) return new Node<>(key, value, null, null, 1);
        int order = key.compareTo(node.key);
        if (order == 0) return new Node<>(key, value, node.left, node.right, node.size);
        return order < 0
                ? balance(node, insert(node.left, key, value), node.right)
                : balance(node, node.left, insert(node.right, key, value));
    }

    private @Nullable Node<K, V> remove(@Nullable Node<K, V> node, K key) {
        if (node == null) return null;
        int order = key.compareTo(node.key);
        if (order < 0) return balance(node, remove(node.left, key), node.right);
        if (order > 0) return balance(node, node.left, remove(node.right, key));
        if (node.right == null) return node.left;
        Node<K, V> next = node.right;
        while (next.left != null) next = next.left;
        return balance(next, node.left, remove(node.right, next.key));
    }

    private Node<K, V> balance(Node<K, V> top, @Nullable Node<K, V> left, @Nullable Node<K, V> right) {
        if (right != null && outweighs(right, left)) {
            Node<K, V> inner = right.left;
            if (inner == null || isLight(inner, right.right)) return right.with(top.with(left, inner), right.right);
            return inner.with(top.with(left, inner.left), right.with(inner.right, right.right));
        }
        if (left != null && outweighs(left, right)) {
            Node<K, V> inner = left.right;
            if (inner == null || isLight(inner, left.left)) return left.with(left.left, top.with(inner, right));
            return inner.with(left.with(left.left, inner.left), top.with(inner.right, right));
        }
        return top.with(left, right);
    }

    private static boolean outweighs(Node<?, ?> node, @Nullable Node<?, ?> sibling) {
        return node.size + 1L > MAX_IMBALANCE * (sizeOf(sibling) + 1L);
    }

    private static boolean isLight(Node<?, ?> inner, @Nullable Node<?, ?> outer) {
        return inner.size + 1L < SINGLE_ROTATION_BELOW * (sizeOf(outer) + 1L);
    }

    private final class Cursor implements Iterator<V> {
        private final ArrayDeque<Node<K, V>> path = new ArrayDeque<>();
        private final @Nullable K end;

        Cursor(@Nullable K start, @Nullable K end) {
            this.end = end;
            descend(root, start);
        }

        private void descend(@Nullable Node<K, V> from, @Nullable K start) {
            Node<K, V> node = from;
            while (node != null) {
                if (start != null && node.key.compareTo(start) < 0) {
                    node = node.right;
                } else {
                    path.push(node);
                    node = node.left;
                }
            }
        }

        @Override
        public boolean hasNext() {
            return !path.isEmpty() && (end == null || path.getFirst().key.compareTo(end) < 0);
        }

        @Override
        public V next() {
            if (!hasNext()) throw new NoSuchElementException();
            Node<K, V> node = path.pop();
            descend(node.right, null);
            return node.value;
        }
    }
}
