package io.hedgerow.kv.internal.tree;

import java.util.Arrays;

/** Reads keys as strings of digits, so that {@link SortedKeys} can order them by a number each. */
interface Digits<K> {
    Digits<Long> NUMBERS = new Digits<>() {
        @Override
        public int compare(Long one, Long other) {
            return one.compareTo(other);
        }

        @Override
        public int shared(Long one, Long other) {
            return 0;
        }

        @Override
        public long head(Long key, int from) {
            return key;
        }
    };

    Digits<byte[]> BYTES = new Digits<>() {
        @Override
        public int compare(byte[] one, byte[] other) {
            return Arrays.compareUnsigned(one, other);
        }

        @Override
        public int shared(byte[] one, byte[] other) {
            int mismatch = Arrays.mismatch(one, other);
            return mismatch < 0 ? one.length : mismatch;
        }

        @Override
        public long head(byte[] key, int from) {
            long head = 0;
            for (int index = from; index < from + Long.BYTES; index++) {
                head = head << Byte.SIZE | (index < key.length ? key[index] & 0xff : 0);
            }
            return head + Long.MIN_VALUE;
        }
    };

    int compare(K one, K other);

    /** How many leading digits two keys have in common. */
    int shared(K one, K other);

    /** The digits from a place on, cut to a number that keeps the order of keys which agree before that place. */
    long head(K key, int from);
}
