package io.hedgerow.kv;

import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;

/**
 * The memory that one request's outcome may take. An outcome shares its keys and values with the store, so that is about
 * eight bytes for each entry in it. A server passes its own, to bound all its requests together.
 */
public interface Allowance {
    /** Called, on any thread, before so many more bytes are used. It throws to refuse them. */
    void take(long bytes);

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
