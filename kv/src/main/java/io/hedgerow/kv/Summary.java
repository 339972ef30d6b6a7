package io.hedgerow.kv;

/**
 * A store's counters at one instant. Each means what {@link View}'s method of that name does.
 */
public record Summary(
        long revision, long compactedRevision, long oldestWatchableRevision, long bytes, long keyCount, long alarm) {}
