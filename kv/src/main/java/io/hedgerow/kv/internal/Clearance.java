package io.hedgerow.kv.internal;

import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.auth.KeySet;
import io.hedgerow.kv.auth.Rights;
import io.hedgerow.kv.internal.rows.Scan;
import io.hedgerow.kv.internal.rows.Tables;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import java.util.Set;

/** Refuses what a caller's rights do not cover. A lease counts as all the keys that it would delete. */
public record Clearance(Rights rights, Tables tables) {
    /** The reasons for which it refuses. */
    public static final Set<Reason> REFUSALS =
            Set.of(Reason.PERMISSION_DENIED, Reason.ANONYMOUS, Reason.TOKEN_OBSOLETE);

    /** It reads rows only for leases, and the state must then be served. */
    public static Clearance of(Caller caller, State state) {
        return new Clearance(state.accounts().rightsOf(caller), state.tables());
    }

    /** Both branches of a transaction count, so a refusal tells nothing about the keys. */
    public void toRun(Op op) {
        if (rights.root()) return;
        if (op instanceof Get get) {
            rights.requireReadable(get.range());
        } else if (op instanceof Put put) {
            toChange(KeyRange.key(put.key()), put.returnPrevious());
            if (put.lease() != 0) toChangeLease(put.lease());
        } else if (op instanceof Delete delete) {
            toChange(delete.range(), delete.returnPrevious());
        } else {
            Txn txn = (Txn) op;
            for (Condition condition : txn.conditions()) rights.requireReadable(condition.range());
            txn.onSuccess().forEach(this::toRun);
            txn.onFailure().forEach(this::toRun);
        }
    }

    private void toChange(KeyRange range, boolean showsPrevious) {
        rights.requireWritable(range);
        if (showsPrevious) rights.requireReadable(range);
    }

    void toChangeLease(long id) {
        if (!rights.root()) requireKeysIn(rights.writable(), id);
    }

    public void toReadLease(long id) {
        if (!rights.root()) requireKeysIn(rights.readable(), id);
    }

    /** It skips over each range of the set, so its cost does not grow with the lease's keys. */
    private void requireKeysIn(KeySet allowed, long lease) {
        for (Bytes from = Bytes.EMPTY; from != null; ) {
            try (Scan<Bytes> keys = tables.attached(lease, from)) {
                Bytes key = keys.next();
                if (key == null) return;
                KeyRange range = allowed.around(key);
                if (range == null) throw new StoreException(Reason.PERMISSION_DENIED);
                from = range.end();
            }
        }
    }
}
