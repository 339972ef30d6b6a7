package io.hedgerow.kv;

/** A {@link Replica}'s part of the heap, for a program that divides its heap among several uses. */
public interface StoreMemory {
    /**
     * The bytes that the replica may fill. While one on the heap installs a snapshot, it keeps its old copy of the store only for
     * as long as both fit in them.
     */
    long room();

    /** Told, often and by one thread at a time, about how many bytes the replica takes now. For one on disk, those are its leases. */
    default void holding(long bytes) {}
}
