package io.hedgerow.kv.internal;

import io.hedgerow.kv.internal.rows.Head;
import io.hedgerow.kv.internal.rows.Scan;
import io.hedgerow.kv.internal.rows.Tables;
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
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What each {@link Op} means. Running one makes its changes and gives an outline of its outcome, which shows no entry and so
 * is never much larger than the operation. The entries are read later, by the one member that has a caller.
 */
public final class Operations {
    private final Edit edit;
    private final @Nullable Answer answer;

    /** With no answer to fill, nothing is kept for one. */
    Operations(Edit edit, @Nullable Answer answer) {
        this.edit = edit;
        this.answer = answer;
    }

    /** Runs an operation that does not write, on a state that is held. Any thread may. */
    public static Outcome read(State state, Op op, Listings listings, Room room) {
        if (op.writes()) throw new StoreException(Reason.MALFORMED);
        return state.loaded().rows().serve(() -> {
            if (op instanceof Txn && !Cost.isBrief(op)) Cost.ofRead(state, op);
            return readPart(state, op, listings, room);
        });
    }

    private static Outcome readPart(State state, Op op, Listings listings, Room room) {
        if (op instanceof Get get) return Selection.read(state, get, listings, room);
        Txn txn = (Txn) op;
        boolean succeeded = holds(txn, state.tables());
        List<Outcome> outcomes = new ArrayList<>();
        for (Op nested : succeeded ? txn.onSuccess() : txn.onFailure())
            outcomes.add(readPart(state, nested, listings, room));
        return new Txn.Result(state.revision(), succeeded, outcomes);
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

    private Put.Result put(Put put) {
        Head previous = edit.tables().head(put.key());
        Bytes value = put.keepValue() ? edit.tables().entry(existing(previous)).value() : put.value();
        long lease = put.keepLease() ? existing(previous).bare().lease() : put.lease();
        edit.put(put.key(), value, lease, previous);
        Put.Result outline = new Put.Result(edit.revision(), null);
        if (answer == null) return outline;
        if (previous == null || !put.returnPrevious()) {
            answer.add(outline);
        } else {
            Tables tables = answer.hold(edit.keepRows());
            answer.add(tables, room -> {
                room.take(Selection.sizeOf(previous, Get.Detail.ENTRIES));
                return new Put.Result(outline.revision(), tables.entry(previous));
            });
        }
        return outline;
    }

    private static Head existing(@Nullable Head head) {
        if (head == null) throw new StoreException(Reason.KEY_NOT_FOUND);
        return head;
    }

    private Delete.Result delete(Delete delete) {
        Tables before = answer != null && delete.returnPrevious() ? answer.hold(edit.keepRows()) : null;
        long deleted = edit.delete(delete.range());
        Delete.Result outline = new Delete.Result(edit.revision(), deleted, List.of());
        if (answer == null) return outline;
        if (before == null) {
            answer.add(outline);
        } else {
            Get all = Get.of(delete.range());
            answer.add(
                    before,
                    room -> new Delete.Result(
                            outline.revision(),
                            deleted,
                            new Selection(all, before, Tables.NEWEST, room)
                                    .select(0)
                                    .entries()));
        }
        return outline;
    }

    private Txn.Result txn(Txn txn) {
        boolean succeeded = holds(txn, edit.tablesBefore());
        List<Outcome> outcomes = new ArrayList<>();
        for (Op op : succeeded ? txn.onSuccess() : txn.onFailure()) outcomes.add(run(op));
        return new Txn.Result(edit.revision(), succeeded, outcomes);
    }

    private static boolean holds(Txn txn, Tables tables) {
        return txn.conditions().stream().allMatch(condition -> holds(condition, tables));
    }

    private static boolean holds(Condition condition, Tables tables) {
        boolean onValue = condition.field() == Field.VALUE;
        try (Scan<Head> heads = tables.heads(condition.range(), Tables.NEWEST)) {
            Head head = heads.next();
            if (head == null) return !onValue && condition.holdsFor(KeyValue.absent(Bytes.EMPTY, 0));
            while (head != null && condition.holdsFor(onValue ? tables.entry(head) : head.bare())) head = heads.next();
            return head == null;
        }
    }

    private Get.Result get(Get get) {
        // The only way in which a get bears on a command's effect, so every member checks it.
        if (get.revision() > 0) edit.before().requireKept(get.revision());
        long revision = edit.revision();
        if (answer != null) {
            Tables tables = answer.hold(edit.keepRows());
            long at = get.revision() > 0 ? get.revision() : Tables.NEWEST;
            answer.add(tables, room -> new Selection(get, tables, at, room).select(revision));
        }
        return new Get.Result(revision, List.of(), 0, false);
    }
}
