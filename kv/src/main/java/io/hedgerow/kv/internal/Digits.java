package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;

/** Reads keys as strings of digits, so that {@link SortedKeys} can order them by a number each. */
interface Digits<K> {
    Digits<Long> NUMBERS = new Digits<>() {
        @Override
        public int shared(Long one, Long other) {
            return 0;
        }

        @Override
        public long head(Long key, int from) {
            return key;
        }
    };

    Digits<Bytes> BYTES = new Digits<>() {
        @Override
        public int shared(Bytes one, Bytes other) {
            return one.commonPrefixLength(other);
        }

        @Override
        public long head(Bytes key, int from) {
            long head = 0;
            for (int index = from; index < from + Long.BYTES; index++) {
                head = head << Byte.SIZE | (index < key.length() ? key.get(index) & 0xff : 0);
            }
            return head + Long.MIN_VALUE;
        }
    };

    /** How many leading digits two keys have in common. */
    int shared(K one, K other);

    /** The digits from a place on, cut to a number that keeps the order of keys which agree before that place. */
    long head(K key, int from);
}
