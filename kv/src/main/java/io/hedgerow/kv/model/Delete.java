package io.hedgerow.kv.model;

import java.util.List;

/** Deletes a range of keys. */
public record Delete(KeyRange range, boolean returnPrevious) implements Op {
    /**
     * What was deleted.
     *
     * @param previous empty unless it was asked for
     */
    public record Result(long revision, long deleted, List<KeyValue> previous) implements Outcome {}

    public static Delete of(KeyRange range) {
        return new Delete(range, false);
    }

    public static Delete key(String key) {
        return of(KeyRange.key(key));
    }

    public Delete returningPrevious() {
        return new Delete(range, true);
    }

    @Override
    public boolean writes() {
        return true;
    }
}
