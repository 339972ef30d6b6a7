package io.hedgerow.server.dev;

import io.hedgerow.api.Consistency;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.server.StatusReport;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Reads one member's keys for the status page, a page at a time. */
record KeyBrowser(KeyValueStore store) {
    private static final int PAGE_KEYS = 50;

    /** A key and its value, and the {@link Bookmark} that finds them again. */
    record Row(String at, Shown key, Shown value, long version, long revision) {}

    /**
     * One page.
     *
     * @param current false if the member could not make sure that it has every acknowledged write
     * @param count the keys with the prefix, on all pages
     * @param before those on earlier pages
     * @param next the bookmark of the next page, or empty
     */
    record Listing(boolean current, long revision, long count, long before, List<Row> rows, String next) {}

    CompletableFuture<Listing> list(String prefix, Bookmark from) {
        Get count = Get.prefix(prefix).returning(Get.Detail.COUNT);
        return store.get(count)
                .handle((counted, failure) -> failure == null)
                .completeOnTimeout(false, StatusReport.PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .thenCompose(current -> read(count).thenCompose(all -> page(count.range(), from, all, current)));
    }

    /** The whole of an entry, as it was at the revision of its listing. */
    CompletableFuture<Row> open(Bookmark at, long revision) {
        return keys(new KeyRange(at.head(), null), at.skip() + 1, revision)
                .thenCompose(found -> {
                    if (found.entries().size() <= at.skip()) throw new NoSuchElementException("there is no such key");
                    return entry(found.entries().get(at.skip()).key(), revision);
                })
                .thenApplyAsync(entry -> new Row(
                        at.toString(),
                        Shown.whole(entry.key()),
                        Shown.whole(entry.value()),
                        entry.version(),
                        entry.modRevision()));
    }

    private CompletableFuture<Listing> page(KeyRange range, Bookmark from, Get.Result all, boolean current) {
        Bytes start = from.head().compareTo(range.start()) > 0 ? from.head() : range.start();
        return keys(new KeyRange(start, range.end()), from.skip() + PAGE_KEYS + 1, all.revision())
                .thenCompose(found -> {
                    List<KeyValue> keys = found.entries();
                    int end = Math.min(keys.size(), from.skip() + PAGE_KEYS);
                    String next = end < keys.size() ? bookmark(keys, end) : "";
                    long before = all.count() - found.count() + from.skip();
                    return rows(keys, from.skip(), end, all.revision())
                            .thenApply(rows -> new Listing(current, all.revision(), all.count(), before, rows, next));
                });
    }

    /** Reads the values one by one, since a page of large ones would not fit in a reply. */
    private CompletableFuture<List<Row>> rows(List<KeyValue> keys, int first, int end, long revision) {
        List<Row> rows = new ArrayList<>();
        CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
        for (int index = first; index < end; index++) {
            Bytes key = keys.get(index).key();
            String at = bookmark(keys, index);
            done = done.thenCompose(earlier -> entry(key, revision))
                    .thenAccept(entry -> rows.add(new Row(
                            at,
                            Shown.preview(key),
                            Shown.preview(entry.value()),
                            entry.version(),
                            entry.modRevision())));
        }
        return done.thenApply(all -> rows);
    }

    private static String bookmark(List<KeyValue> keys, int index) {
        Bytes head = Bookmark.headOf(keys.get(index).key());
        int first = index;
        while (first > 0 && keys.get(first - 1).key().compareTo(head) >= 0) first--;
        return new Bookmark(head, index - first).toString();
    }

    private CompletableFuture<Get.Result> keys(KeyRange range, int most, long revision) {
        return read(Get.of(range).returning(Get.Detail.KEYS).limitedTo(most).at(revision));
    }

    private CompletableFuture<KeyValue> entry(Bytes key, long revision) {
        return read(Get.of(KeyRange.key(key)).at(revision))
                .thenApply(found -> found.first().orElseThrow());
    }

    private CompletableFuture<Get.Result> read(Get get) {
        return store.execute(get, Consistency.STALE).thenApply(Get.Result.class::cast);
    }
}
