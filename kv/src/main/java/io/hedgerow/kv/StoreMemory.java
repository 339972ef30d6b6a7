package io.hedgerow.kv;

/** A {@link Replica}'s part of the heap, for a program that divides its heap among several uses. */
public interface StoreMemory {
    /**
     * The bytes that the replica may fill. While it installs a snapshot it keeps its old copy of the store only for as
     * long as both fit in them.
     */
    long room();

    /** Told, on the apply thread and often, about how many bytes the replica's copies of the store take now. */
    default void holding(long bytes) {}

    /**
     * Told that a snapshot is about to be written. It keeps so many bytes alive, whatever the store drops meanwhile.
     *
     * @return what is run, on any thread, once it has let go of them
     */
    default Runnable freezing(long bytes) {
        return () -> {};
    }

    /** Writes through this member are held to this size too, if it is below their quota. Any thread may ask. */
    default long ceiling() {
        return Long.MAX_VALUE;
    }
}
