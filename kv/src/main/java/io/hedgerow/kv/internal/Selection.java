package io.hedgerow.kv.internal;

import io.hedgerow.kv.internal.rows.Head;
import io.hedgerow.kv.internal.rows.Scan;
import io.hedgerow.kv.internal.rows.Tables;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/** Picks a {@link Get}'s entries. It goes over the heads, and reads only the values that it returns or sorts by. */
final class Selection {
    private static final long UNKNOWN = -1;
    private static final int BYTES_PER_CANDIDATE = 64;

    /** {@code sortable} has its value only if the sort is by value. */
    private record Candidate(Head head, KeyValue sortable) {}

    private final Get get;
    private final Tables tables;
    private final long at;
    private final Room room;
    private final long limit;
    private long knownCount = UNKNOWN;
    private long count;
    private long countToLastEntry;
    private boolean more;

    /** {@code at} is a revision as {@link Tables} names it. */
    Selection(Get get, Tables tables, long at, Room room) {
        this.get = get;
        this.tables = tables;
        this.at = at;
        this.room = room;
        limit = limit(get);
    }

    /** Reads a state. Counting takes a scan, so the pages of one list share their count. */
    static Get.Result read(State state, Get get, Listings listings, Room room) {
        long revision = get.revision() <= 0 ? state.revision() : get.revision();
        Selection selection = new Selection(get, state.tables(), state.readAt(revision), room);
        KeyRange range = get.range();
        if (range.isSingleKey()) return selection.select(state.revision());
        selection.knownCount = selection.at == Tables.NEWEST && coversAllButTheEmptyKey(range)
                ? state.keyCount()
                        - (range.contains(Bytes.EMPTY) || state.tables().head(Bytes.EMPTY) == null ? 0 : 1)
                : listings.count(revision, range).orElse(UNKNOWN);
        Get.Result page = selection.select(state.revision());
        if (page.more() && isInKeyOrder(get)) {
            Bytes last = page.entries().get(page.entries().size() - 1).key();
            listings.keep(revision, range.after(last), page.count() - selection.countToLastEntry);
        }
        return page;
    }

    /** etcd's clients ask for everything from a single zero byte on. */
    private static boolean coversAllButTheEmptyKey(KeyRange range) {
        return range.covers(KeyRange.ALL.after(Bytes.EMPTY));
    }

    /** {@code revision} is what the result is to name. */
    Get.Result select(long revision) {
        List<KeyValue> entries = List.of();
        if (get.detail() != Get.Detail.COUNT || knownCount == UNKNOWN) {
            try (Scan<Head> heads = tables.heads(get.range(), at)) {
                if (get.detail() == Get.Detail.COUNT) countTheRest(heads);
                else entries = isInKeyOrder(get) ? inKeyOrder(heads) : sorted(heads);
            }
        }
        return new Get.Result(revision, entries, knownCount == UNKNOWN ? count : knownCount, more);
    }

    static long limit(Get get) {
        return get.limit() <= 0 ? Integer.MAX_VALUE : Math.min(Integer.MAX_VALUE, get.limit());
    }

    static boolean isInKeyOrder(Get get) {
        return get.sortBy() == Field.KEY && !get.descending();
    }

    static boolean passesFilters(Get get, Head head) {
        return get.created().contains(head.bare().createRevision())
                && get.modified().contains(head.bare().modRevision());
    }

    /** What an entry takes on the heap once it is loaded. */
    static long sizeOf(Head head, Get.Detail detail) {
        return (long) Pages.ENTRY_BYTES + head.key().length() + (detail == Get.Detail.ENTRIES ? head.valueLength() : 0);
    }

    private List<KeyValue> inKeyOrder(Scan<Head> heads) {
        Pages<Head, KeyValue> entries = new Pages<>(
                tables.rows(),
                room,
                this::load,
                first ->
                        () -> tables.heads(new KeyRange(first.key(), get.range().end()), at)
                                .where(head -> passesFilters(get, head)));
        for (Head head = heads.next(); head != null; head = heads.next()) {
            count++;
            if (!passesFilters(get, head)) continue;
            more = entries.size() == limit;
            if (more) break;
            entries.add(head, head.key(), sizeOf(head, get.detail()));
            countToLastEntry = count;
        }
        if (more && knownCount == UNKNOWN) countTheRest(heads);
        return entries.build();
    }

    private void countTheRest(Scan<Head> heads) {
        while (heads.next() != null) count++;
    }

    private List<KeyValue> sorted(Scan<Head> heads) {
        List<Head> best = best(heads).stream().map(Candidate::head).toList();
        Pages<Integer, KeyValue> entries =
                new Pages<>(tables.rows(), room, index -> load(best.get(index)), first -> () -> {
                    Iterator<Integer> indexes =
                            IntStream.range(first, best.size()).iterator();
                    return indexes::next;
                });
        for (int index = 0; index < best.size(); index++)
            entries.add(index, Bytes.EMPTY, sizeOf(best.get(index), get.detail()));
        return entries.build();
    }

    /** The candidates are cut back to the limit whenever they have reached twice that. */
    private List<Candidate> best(Scan<Head> heads) {
        List<Candidate> candidates = new ArrayList<>();
        long held = 0;
        long reserved = 0;
        for (Head head = heads.next(); head != null; head = heads.next()) {
            count++;
            if (!passesFilters(get, head)) continue;
            if (candidates.size() == 2 * limit) held -= keepFirst(candidates);
            held += sizeAsCandidate(head);
            if (held > reserved) room.take(held - reserved);
            reserved = Math.max(reserved, held);
            candidates.add(new Candidate(head, get.sortBy() == Field.VALUE ? tables.entry(head) : head.bare()));
        }
        keepFirst(candidates);
        return candidates;
    }

    /** Returns the bytes freed. The sort is stable and the heads come in the order of their keys, so ties stay in that order. */
    private long keepFirst(List<Candidate> candidates) {
        Comparator<Candidate> order = Comparator.comparing(Candidate::sortable, get.sortBy()::compare);
        candidates.sort(get.descending() ? order.reversed() : order);
        long freed = 0;
        while (candidates.size() > limit) {
            freed += sizeAsCandidate(candidates.remove(candidates.size() - 1).head());
            more = true;
        }
        return freed;
    }

    private long sizeAsCandidate(Head head) {
        return BYTES_PER_CANDIDATE + sizeOf(head, get.sortBy() == Field.VALUE ? Get.Detail.ENTRIES : Get.Detail.KEYS);
    }

    private KeyValue load(Head head) {
        return get.detail() == Get.Detail.ENTRIES ? tables.entry(head) : head.bare();
    }
}
