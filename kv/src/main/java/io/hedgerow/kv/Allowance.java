package io.hedgerow.kv;

import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;

/**
 * The memory that one request's outcome may take. A list of up to a mebibyte is loaded whole. A longer one is read a page at a
 * time from a frozen view of the store, and takes little more than a page, unless it is sorted. A server passes its own
 * allowance, to bound all its requests together.
 */
public interface Allowance {
    /** Called, on any thread, before so many more bytes are used. It throws to refuse them. */
    void take(long bytes);

    /**
     * Told, on any thread, that a long list holds a view of the store. Run {@code release} once the outcome will not be read
     * again. Otherwise the view is released when the list is unreachable.
     */
    default void onceDone(Runnable release) {}

    /**
     * A write that would return more bytes of keys and values than this is refused before it is logged. The default, an
     * eighth of the heap, protects members of release 1.0.0: each of them copies a write's whole reply several times.
     */
    default long largestReplyOfWrite() {
        return Runtime.getRuntime().maxMemory() / 8;
    }

    /** An allowance of its own for one request, which refuses with {@link Reason#REPLY_TOO_LARGE}. */
    static Allowance of(long bytes) {
        return new Allowance() {
            private long left = bytes;

            @Override
            public void take(long more) {
                if (more > left) throw new StoreException(Reason.REPLY_TOO_LARGE);
                left -= more;
            }
        };
    }

    /** What a request has unless it is given another: a quarter of the heap. */
    static Allowance standard() {
        return of(Runtime.getRuntime().maxMemory() / 4);
    }
}
