package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;

/** Picks a {@link Get}'s entries out of a tree. They are shared with the tree, so only the list of them takes memory. */
final class Selection {
    /** A reference, and room to sort it. */
    private static final int BYTES_PER_LISTED_ENTRY = 8;

    private static final int BYTES_PER_COPIED_ENTRY = 64;

    /** So few are copied without their values, since a view keeps those alive. */
    private static final int COPIED = 1024;

    private Selection() {}

    /** {@code room} is told of the memory before it is used, and throws to refuse it. */
    static Get.Result select(Get get, Tree<Bytes, KeyValue> keys, long revision, LongConsumer room) {
        int count = count(keys, get.range());
        if (get.detail() == Get.Detail.COUNT) return new Get.Result(revision, List.of(), count, false);
        room.accept(memoryFor(get, count));

        int limit = limit(get, count);
        int longest = longestList(get, count);
        ArrayList<KeyValue> entries = new ArrayList<>(longest);
        boolean more = false;
        for (KeyValue entry : within(keys, get.range())) {
            if (!get.created().contains(entry.createRevision())
                    || !get.modified().contains(entry.modRevision())) continue;
            if (entries.size() == longest) {
                more = true;
                if (isInKeyOrder(get)) break;
                keepFirst(entries, get, limit);
            }
            entries.add(entry);
        }
        more |= entries.size() > limit;
        if (!isInKeyOrder(get)) keepFirst(entries, get, limit);
        entries.trimToSize();
        return new Get.Result(
                revision, get.detail() == Get.Detail.KEYS ? withoutValues(entries) : entries, count, more);
    }

    /** The most that a selection from so many keys takes. */
    static long memoryFor(Get get, int count) {
        if (get.detail() == Get.Detail.COUNT) return 0;
        long copied = get.detail() == Get.Detail.KEYS ? Math.min(COPIED, limit(get, count)) : 0;
        return (long) longestList(get, count) * BYTES_PER_LISTED_ENTRY + copied * BYTES_PER_COPIED_ENTRY;
    }

    static int limit(Get get, int count) {
        return get.limit() <= 0 ? count : (int) Math.min(count, get.limit());
    }

    static boolean isInKeyOrder(Get get) {
        return get.sortBy() == Field.KEY && !get.descending();
    }

    static int count(Tree<Bytes, KeyValue> keys, KeyRange range) {
        if (!range.isSingleKey()) return keys.count(range.start(), range.end());
        return keys.get(range.start()) == null ? 0 : 1;
    }

    static Iterable<KeyValue> within(Tree<Bytes, KeyValue> keys, KeyRange range) {
        if (!range.isSingleKey()) return keys.between(range.start(), range.end());
        KeyValue entry = keys.get(range.start());
        return entry == null ? List.of() : List.of(entry);
    }

    /** A sorted selection is cut back to its limit whenever it has reached twice that. */
    private static int longestList(Get get, int count) {
        int limit = limit(get, count);
        return isInKeyOrder(get) ? limit : (int) Math.min(count, 2L * limit);
    }

    /** The sort is stable and the entries come in the order of their keys, so ties stay in that order. */
    private static void keepFirst(List<KeyValue> entries, Get get, int limit) {
        Comparator<KeyValue> order = get.sortBy()::compare;
        entries.sort(get.descending() ? order.reversed() : order);
        if (entries.size() > limit) entries.subList(limit, entries.size()).clear();
    }

    private static List<KeyValue> withoutValues(List<KeyValue> entries) {
        if (entries.size() > COPIED) return new Mapped<>(entries, KeyValue::withoutValue);
        entries.replaceAll(KeyValue::withoutValue);
        return entries;
    }
}
