package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What each {@link Op} means. */
public final class Operations {
    private final Edit edit;

    Operations(Edit edit) {
        this.edit = edit;
    }

    /** Runs an operation that does not write. Any thread may. */
    public static Outcome read(State state, Op op) {
        if (op.writes()) throw new StoreException(Reason.MALFORMED);
        return new Operations(new Edit(state.loaded())).run(op);
    }

    /** As {@link #read(State, Op)}, but the pages of one list share the work of going back to its revision. */
    public static Outcome read(State state, Op op, Listings listings) {
        if (!(op instanceof Get get) || get.limit() <= 0 || get.sortBy() != Field.KEY) return read(state, op);
        long revision = get.revision() <= 0 ? state.revision() : get.revision();
        state.loaded().requireKept(revision);
        Tree<Bytes, KeyValue> keys = revision == state.revision() ? state.keys() : listings.find(revision, get.range());
        if (keys == null) keys = state.keysAt(revision, get.range());
        Get.Result page = select(get, keys, state.revision());
        if (page.more()) listings.keep(revision, get.range(), keys);
        return page;
    }

    Outcome run(Op op) {
        if (op instanceof Put put) return put(put);
        if (op instanceof Get get) return get(get);
        if (op instanceof Delete delete) return delete(delete);
        return txn((Txn) op);
    }

    private Put.Result put(Put put) {
        KeyValue previous = edit.keys().get(put.key());
        Bytes value = put.keepValue() ? existing(previous).value() : put.value();
        long lease = put.keepLease() ? existing(previous).lease() : put.lease();
        edit.put(put.key(), value, lease, previous);
        return new Put.Result(edit.revision(), put.returnPrevious() ? previous : null);
    }

    private static KeyValue existing(@Nullable KeyValue entry) {
        if (entry == null) throw new StoreException(Reason.KEY_NOT_FOUND);
        return entry;
    }

    private Delete.Result delete(Delete delete) {
        List<KeyValue> deleted = new ArrayList<>();
        within(edit.keys(), delete.range()).forEach(deleted::add);
        deleted.forEach(edit::delete);
        return new Delete.Result(edit.revision(), deleted.size(), delete.returnPrevious() ? deleted : List.of());
    }

    private Txn.Result txn(Txn txn) {
        boolean succeeded = txn.conditions().stream().allMatch(this::holds);
        List<Outcome> outcomes = new ArrayList<>();
        for (Op op : succeeded ? txn.onSuccess() : txn.onFailure()) outcomes.add(run(op));
        return new Txn.Result(edit.revision(), succeeded, outcomes);
    }

    private boolean holds(Condition condition) {
        Iterator<KeyValue> entries =
                within(edit.before().keys(), condition.range()).iterator();
        if (!entries.hasNext()) {
            return condition.field() != Field.VALUE && condition.holdsFor(KeyValue.absent(Bytes.EMPTY, 0));
        }
        while (entries.hasNext()) {
            if (!condition.holdsFor(entries.next())) return false;
        }
        return true;
    }

    private Get.Result get(Get get) {
        Tree<Bytes, KeyValue> keys =
                get.revision() <= 0 ? edit.keys() : edit.before().keysAt(get.revision(), get.range());
        return select(get, keys, edit.revision());
    }

    private static Get.Result select(Get get, Tree<Bytes, KeyValue> keys, long revision) {
        KeyRange range = get.range();
        if (get.detail() == Get.Detail.COUNT) {
            return new Get.Result(revision, List.of(), keys.count(range.start(), range.end()), false);
        }
        long limit = get.limit() <= 0 ? Long.MAX_VALUE : get.limit();
        boolean inKeyOrder = get.sortBy() == Field.KEY && !get.descending();
        List<KeyValue> entries = new ArrayList<>();
        long count = 0;
        for (KeyValue entry : within(keys, range)) {
            count++;
            if (get.created().contains(entry.createRevision()) && get.modified().contains(entry.modRevision())) {
                entries.add(entry);
            }
            if (inKeyOrder && entries.size() > limit) {
                count = keys.count(range.start(), range.end());
                break;
            }
        }
        if (!inKeyOrder) {
            Comparator<KeyValue> order = get.sortBy()::compare;
            entries.sort(get.descending() ? order.reversed() : order);
        }
        boolean more = entries.size() > limit;
        if (more) entries.subList((int) limit, entries.size()).clear();
        if (get.detail() == Get.Detail.KEYS) entries.replaceAll(KeyValue::withoutValue);
        return new Get.Result(revision, entries, count, more);
    }

    private static Iterable<KeyValue> within(Tree<Bytes, KeyValue> keys, KeyRange range) {
        if (!range.isSingleKey()) return keys.between(range.start(), range.end());
        KeyValue entry = keys.get(range.start());
        return entry == null ? List.of() : List.of(entry);
    }
}
