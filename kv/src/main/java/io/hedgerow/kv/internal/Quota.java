package io.hedgerow.kv.internal;

import io.hedgerow.kv.internal.rows.Change;
import io.hedgerow.kv.internal.rows.Head;
import io.hedgerow.kv.model.KeyValue;

/** What counts against the quota. It is fixed, since it decides commands. It is near what the store takes on a heap. */
final class Quota {
    static final int LEASE_OVERHEAD = 448;

    private static final int ENTRY_OVERHEAD = 160;
    private static final int EVENT_OVERHEAD = 32;
    private static final int ATTACHMENT_OVERHEAD = 32;

    private Quota() {}

    static long ofVersion(KeyValue entry) {
        int overhead = ENTRY_OVERHEAD + (entry.lease() == 0 ? 0 : ATTACHMENT_OVERHEAD);
        return (long) overhead + entry.key().length() + entry.value().length();
    }

    static long ofVersion(Head head) {
        return ofVersion(head.bare()) + head.valueLength();
    }

    /** What an event counts beside the version that it writes. */
    static long ofEvent(Change change) {
        return EVENT_OVERHEAD + (change.isDeletion() ? ofVersion(change.entry()) : 0);
    }
}
