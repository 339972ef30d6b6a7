package io.hedgerow.kv.internal.tree;

import java.util.Arrays;

/**
 * The keys of one node of a {@link Tree}. Immutable. In a large store nearly every key that a search touches is a cache
 * miss, so the search runs on an array of their heads: the first digits after those that all of them share.
 */
final class SortedKeys<K> {
    private final Digits<K> digits;
    private final Object[] keys;
    private final int shared;
    private final long[] heads;

    private SortedKeys(Digits<K> digits, Object[] keys, int shared, long[] heads) {
        this.digits = digits;
        this.keys = keys;
        this.shared = shared;
        this.heads = heads;
    }

    static <K> SortedKeys<K> none(Digits<K> digits) {
        return new SortedKeys<>(digits, new Object[0], 0, new long[0]);
    }

    int size() {
        return keys.length;
    }

    K get(int index) {
        return at(keys, index);
    }

    /** As {@link Arrays#binarySearch}: the key's index or, if it is absent, the complement of where it would go. */
    int search(K key) {
        if (!fits(key)) return digits.compare(key, get(0)) < 0 ? ~0 : ~keys.length;
        long head = digits.head(key, shared);
        int low = 0;
        int high = keys.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order = head == heads[middle] ? digits.compare(key, get(middle)) : Long.compare(head, heads[middle]);
            if (order == 0) return middle;
            if (order < 0) high = middle;
            else low = middle + 1;
        }
        return ~low;
    }

    /** Puts other keys in the place of those from {@code from} up to {@code to}. They must keep the order. */
    SortedKeys<K> splice(int from, int to, Object[] added) {
        Object[] spliced = splice(keys, from, to, added);
        if (keys.length == 0 || spliced.length == 0) return of(spliced);
        long[] splicedHeads = Arrays.copyOf(heads, spliced.length);
        System.arraycopy(heads, to, splicedHeads, from + added.length, heads.length - to);
        for (int index = 0; index < added.length; index++) {
            K key = at(added, index);
            if (!fits(key)) return of(spliced);
            splicedHeads[from + index] = digits.head(key, shared);
        }
        return new SortedKeys<>(digits, spliced, shared, splicedHeads);
    }

    SortedKeys<K> slice(int from, int to) {
        return of(Arrays.copyOfRange(keys, from, to));
    }

    SortedKeys<K> followedBy(SortedKeys<K> greater) {
        return splice(keys.length, keys.length, greater.keys);
    }

    static Object[] splice(Object[] old, int from, int to, Object[] added) {
        Object[] spliced = Arrays.copyOf(old, old.length - (to - from) + added.length);
        System.arraycopy(added, 0, spliced, from, added.length);
        System.arraycopy(old, to, spliced, from + added.length, old.length - to);
        return spliced;
    }

    private boolean fits(K key) {
        return shared == 0 || digits.shared(key, get(0)) >= shared;
    }

    private SortedKeys<K> of(Object[] sorted) {
        int common = sorted.length == 0 ? 0 : digits.shared(at(sorted, 0), at(sorted, sorted.length - 1));
        long[] newHeads = new long[sorted.length];
        for (int index = 0; index < sorted.length; index++) newHeads[index] = digits.head(at(sorted, index), common);
        return new SortedKeys<>(digits, sorted, common, newHeads);
    }

    @SuppressWarnings("unchecked") // only keys are put in these arrays
    private K at(Object[] array, int index) {
        return (K) array[index];
    }
}
