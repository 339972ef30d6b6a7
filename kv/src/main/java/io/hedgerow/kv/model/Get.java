package io.hedgerow.kv.model;

import java.util.List;
import java.util.Optional;

/**
 * Reads a range of keys.
 *
 * @param revision the revision to read at, or 0 for the newest
 * @param limit the most entries to return, or 0 for all
 * @param sortBy entries that are equal in this field come in the order of their keys
 * @param created leaves out keys created outside these revisions
 * @param modified leaves out keys last written outside these revisions
 */
public record Get(
        KeyRange range,
        long revision,
        long limit,
        Field sortBy,
        boolean descending,
        Detail detail,
        Revisions created,
        Revisions modified)
        implements Op {

    /** How much to return. The order of the constants is part of the stored format. */
    public enum Detail {
        ENTRIES,
        KEYS,
        COUNT
    }

    /** The revisions from {@code min} to {@code max}, both included. */
    public record Revisions(long min, long max) {
        public static final Revisions ANY = new Revisions(0, Long.MAX_VALUE);

        public boolean contains(long revision) {
            return min <= revision && revision <= max;
        }
    }

    /**
     * What was read.
     *
     * @param count the keys in the range, whatever the limit and the filters
     * @param more whether the limit left entries out
     */
    public record Result(long revision, List<KeyValue> entries, long count, boolean more) implements Outcome {
        public Optional<KeyValue> first() {
            return entries.isEmpty() ? Optional.empty() : Optional.of(entries.get(0));
        }
    }

    public static Get of(KeyRange range) {
        return new Get(range, 0, 0, Field.KEY, false, Detail.ENTRIES, Revisions.ANY, Revisions.ANY);
    }

    public static Get key(String key) {
        return of(KeyRange.key(key));
    }

    public static Get prefix(String prefix) {
        return of(KeyRange.prefix(prefix));
    }

    public Get at(long pastRevision) {
        return new Get(range, pastRevision, limit, sortBy, descending, detail, created, modified);
    }

    public Get limitedTo(long entries) {
        return new Get(range, revision, entries, sortBy, descending, detail, created, modified);
    }

    public Get ascendingBy(Field field) {
        return new Get(range, revision, limit, field, false, detail, created, modified);
    }

    public Get descendingBy(Field field) {
        return new Get(range, revision, limit, field, true, detail, created, modified);
    }

    public Get returning(Detail wanted) {
        return new Get(range, revision, limit, sortBy, descending, wanted, created, modified);
    }

    public Get createdIn(long min, long max) {
        return new Get(range, revision, limit, sortBy, descending, detail, new Revisions(min, max), modified);
    }

    public Get modifiedIn(long min, long max) {
        return new Get(range, revision, limit, sortBy, descending, detail, created, new Revisions(min, max));
    }

    @Override
    public boolean writes() {
        return false;
    }
}
