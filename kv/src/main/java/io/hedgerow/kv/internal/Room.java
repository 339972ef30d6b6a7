package io.hedgerow.kv.internal;

/** What one outcome may use. */
public interface Room {
    /** Told of memory before it is used. It throws to refuse it. */
    void take(long bytes);

    /** Told that the outcome holds a view of the store, with what to run once nobody will read it again. */
    default void onceDone(Runnable release) {}
}
