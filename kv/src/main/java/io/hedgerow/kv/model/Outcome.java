package io.hedgerow.kv.model;

/** The result of an {@link Op}. */
public sealed interface Outcome permits Get.Result, Put.Result, Delete.Result, Txn.Result {
    /** The store's revision once the operation was done. */
    long revision();
}
