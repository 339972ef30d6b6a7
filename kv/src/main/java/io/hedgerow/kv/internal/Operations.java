package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What each {@link Op} means. Running one makes its changes and gives an outline of its outcome, which shows no entry
 * and so is never much larger than the operation. The entries are read later, by the one member that has a caller.
 */
public final class Operations {
    private final Edit edit;
    private final boolean answered;
    private final List<Answer.Step> steps = new ArrayList<>();

    /** {@code answered} says whether {@link #answer} will be called. If not, nothing is kept for it. */
    Operations(Edit edit, boolean answered) {
        this.edit = edit;
        this.answered = answered;
    }

    /**
     * Runs an operation that does not write. Any thread may.
     *
     * @param room is told of memory before it is used, and throws to refuse it
     */
    public static Outcome read(State state, Op op, LongConsumer room) {
        if (op.writes()) throw new StoreException(Reason.MALFORMED);
        state.loaded();
        if (op instanceof Txn) Cost.ofRead(state, op);
        Operations operations = new Operations(new Edit(state), true);
        return operations.answer(operations.run(op)).build(room);
    }

    /** The same, but the pages of one list share the work of going back to its revision. */
    public static Outcome read(State state, Op op, Listings listings, LongConsumer room) {
        if (!(op instanceof Get get) || get.limit() <= 0 || get.sortBy() != Field.KEY) return read(state, op, room);
        long revision = get.revision() <= 0 ? state.revision() : get.revision();
        state.loaded().requireKept(revision);
        Tree<Bytes, KeyValue> keys = revision == state.revision() ? state.keys() : listings.find(revision, get.range());
        if (keys == null) keys = state.keysAt(revision, get.range(), room);
        Get.Result page = Selection.select(get, keys, state.revision(), room);
        if (page.more()) listings.keep(revision, get.range(), keys);
        return page;
    }

    /** Whether the outline of its outcome leaves anything out. */
    public static boolean showsEntries(Op op) {
        if (op instanceof Put put) return put.returnPrevious();
        if (op instanceof Delete delete) return delete.returnPrevious();
        return !(op instanceof Txn txn)
                || txn.onSuccess().stream().anyMatch(Operations::showsEntries)
                || txn.onFailure().stream().anyMatch(Operations::showsEntries);
    }

    Outcome run(Op op) {
        if (op instanceof Put put) return put(put);
        if (op instanceof Get get) return get(get);
        if (op instanceof Delete delete) return delete(delete);
        return txn((Txn) op);
    }

    Answer answer(Outcome outline) {
        return new Answer(outline, steps);
    }

    private Put.Result put(Put put) {
        KeyValue previous = edit.keys().get(put.key());
        Bytes value = put.keepValue() ? existing(previous).value() : put.value();
        long lease = put.keepLease() ? existing(previous).lease() : put.lease();
        edit.put(put.key(), value, lease, previous);
        long revision = edit.revision();
        KeyValue shown = put.returnPrevious() ? previous : null;
        if (answered) steps.add(room -> new Put.Result(revision, shown));
        return new Put.Result(revision, null);
    }

    private static KeyValue existing(@Nullable KeyValue entry) {
        if (entry == null) throw new StoreException(Reason.KEY_NOT_FOUND);
        return entry;
    }

    private Delete.Result delete(Delete delete) {
        Tree<Bytes, KeyValue> keys = edit.keys();
        Selection.within(keys, delete.range()).forEach(edit::delete);
        Delete.Result outline =
                new Delete.Result(edit.revision(), keys.size() - edit.keys().size(), List.of());
        if (answered) steps.add(delete.returnPrevious() ? withPrevious(outline, delete, keys) : room -> outline);
        return outline;
    }

    private static Answer.Step withPrevious(Delete.Result outline, Delete delete, Tree<Bytes, KeyValue> keys) {
        return room -> new Delete.Result(
                outline.revision(),
                outline.deleted(),
                Selection.select(Get.of(delete.range()), keys, 0, room).entries());
    }

    private Txn.Result txn(Txn txn) {
        boolean succeeded = txn.conditions().stream().allMatch(this::holds);
        List<Outcome> outcomes = new ArrayList<>();
        for (Op op : succeeded ? txn.onSuccess() : txn.onFailure()) outcomes.add(run(op));
        return new Txn.Result(edit.revision(), succeeded, outcomes);
    }

    private boolean holds(Condition condition) {
        Iterator<KeyValue> entries =
                Selection.within(edit.before().keys(), condition.range()).iterator();
        if (!entries.hasNext()) {
            return condition.field() != Field.VALUE && condition.holdsFor(KeyValue.absent(Bytes.EMPTY, 0));
        }
        while (entries.hasNext()) {
            if (!condition.holdsFor(entries.next())) return false;
        }
        return true;
    }

    private Get.Result get(Get get) {
        State before = edit.before();
        // The only way in which a get bears on a command's effect, so every member checks it.
        if (get.revision() > 0) before.requireKept(get.revision());
        Tree<Bytes, KeyValue> newest = edit.keys();
        long revision = edit.revision();
        if (answered) {
            steps.add(room -> Selection.select(
                    get,
                    get.revision() <= 0 ? newest : before.keysAt(get.revision(), get.range(), room),
                    revision,
                    room));
        }
        return new Get.Result(revision, List.of(), 0, false);
    }
}
