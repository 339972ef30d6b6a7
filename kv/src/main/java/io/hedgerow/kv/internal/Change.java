package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * An {@link Event} as the history keeps it. A deletion takes about as much memory as its key frees in the tree, so one
 * small command that deletes a full store does not need half as much heap again.
 */
sealed interface Change {
    Bytes key();

    long revision();

    Event event();

    /** The same once the version that it replaced has been compacted. */
    Change withoutPrevious();

    /** How much more the quota counts for it than it takes. What the quota counts is fixed: it decides commands. */
    long overcount();

    static Change of(Event event) {
        KeyValue previous = event.previous();
        if (!event.isDeletion()) return new Written(event.entry(), previous);
        return previous == null ? new Gone(event.key(), event.revision()) : new Deleted(previous, event.revision());
    }

    record Written(KeyValue entry, @Nullable KeyValue previous) implements Change {
        @Override
        public Bytes key() {
            return entry.key();
        }

        @Override
        public long revision() {
            return entry.modRevision();
        }

        @Override
        public Event event() {
            return new Event(entry, previous);
        }

        @Override
        public Change withoutPrevious() {
            return previous == null ? this : new Written(entry, null);
        }

        @Override
        public long overcount() {
            return 0;
        }
    }

    record Deleted(KeyValue previous, long revision) implements Change {
        @Override
        public Bytes key() {
            return previous.key();
        }

        @Override
        public Event event() {
            return new Event(KeyValue.absent(key(), revision), previous);
        }

        @Override
        public Change withoutPrevious() {
            return new Gone(key(), revision);
        }

        @Override
        public long overcount() {
            return (long) Edit.ENTRY_OVERHEAD + key().length();
        }
    }

    record Gone(Bytes key, long revision) implements Change {
        private static final int KEY_OVERHEAD = 40;

        @Override
        public Event event() {
            return new Event(KeyValue.absent(key, revision), null);
        }

        @Override
        public Change withoutPrevious() {
            return this;
        }

        @Override
        public long overcount() {
            return Edit.ENTRY_OVERHEAD - KEY_OVERHEAD;
        }
    }
}
