package io.hedgerow.kv.model;

/** Something to do to the keys, alone or as part of a transaction. */
public sealed interface Op permits Get, Put, Delete, Txn {
    /** Whether it could change anything. */
    boolean writes();
}
