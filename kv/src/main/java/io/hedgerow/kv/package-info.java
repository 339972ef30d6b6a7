/** A replicated multi-version key-value store with transactions, watches, leases, locks and elections. Start at {@link io.hedgerow.kv.Replica}. */
@NullMarked
package io.hedgerow.kv;

import org.jspecify.annotations.NullMarked;
