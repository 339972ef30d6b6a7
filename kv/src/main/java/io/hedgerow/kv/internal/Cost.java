package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Weighs an operation against this member's copy of the store before it runs, both branches of each transaction
 * included. This is the only time at which a write may be refused for what it costs: once it is logged, every member
 * must give it the same effect.
 */
public final class Cost {
    /** A step is a look at one entry. Any transaction may take this many: a second or two. */
    private static final long STEPS_ALWAYS_ALLOWED = 50_000_000;

    private static final int PASSES_ALLOWED = 4;
    private static final int STEPS_PER_SORTED_ENTRY = 8;
    private static final int BYTES_COMPARED_PER_STEP = 256;
    private static final int REPLY_BYTES_PER_ENTRY = 16;

    /** The paths that a transaction has copied stay alive until the reads between its writes are answered. */
    private static final int BYTES_PER_KEPT_TREE = 2048;

    private final State state;
    private final boolean logged;
    private final long largestReply;
    private final long allowedSteps;
    private final List<Put> unseenPuts = new ArrayList<>();
    private Tree<Bytes, KeyValue> keys;
    private long steps;
    private long replyBytes;
    private long memory;

    private Cost(State state, boolean logged, long largestReply) {
        this.state = state;
        this.logged = logged;
        this.largestReply = largestReply;
        keys = state.keys();
        long onePass = (long) STEPS_PER_SORTED_ENTRY * keys.size()
                + state.history().size()
                + state.bytes() / BYTES_COMPARED_PER_STEP;
        allowedSteps = Math.max(STEPS_ALWAYS_ALLOWED, PASSES_ALLOWED * onePass);
    }

    /** Refuses a read that would take too long. */
    static void ofRead(State state, Op op) {
        new Cost(state, false, Long.MAX_VALUE).add(op, 0);
    }

    /**
     * Refuses a write that would take too long or return too much.
     *
     * @return the memory that its outcome is likely to need
     */
    public static long ofWrite(State state, Op op, long largestReply) {
        if (!(op instanceof Txn) && !Operations.showsEntries(op)) return 0;
        Cost cost = new Cost(state, true, largestReply);
        cost.add(op, 0);
        return cost.memory;
    }

    private void add(Op op, int depth) {
        if (op instanceof Put put) {
            KeyValue previous = put.returnPrevious() ? keys.get(put.key()) : null;
            if (previous != null) addToReply(previous, true);
            unseenPuts.add(put);
        } else if (op instanceof Delete delete) {
            // Deleting is not weighed: a key is deleted only once, and there must be a way out of a full store.
            if (delete.returnPrevious()) addGet(Get.of(delete.range()));
        } else if (op instanceof Get get) {
            addGet(get);
        } else if (op instanceof Txn txn) {
            if (logged && depth == Txn.MAX_DEPTH) throw new StoreException(Reason.TOO_DEEP);
            txn.conditions().forEach(this::addCondition);
            // The usual transaction writes on success and reads on failure, and so has no put to play through.
            for (Op nested : txn.onFailure()) add(nested, depth + 1);
            for (Op nested : txn.onSuccess()) add(nested, depth + 1);
        }
    }

    private void addCondition(Condition condition) {
        if (condition.range().isSingleKey()) return;
        long perEntry = 1L + condition.bytes().length() / BYTES_COMPARED_PER_STEP;
        addSteps(perEntry * Selection.count(state.keys(), condition.range()));
    }

    private void addGet(Get get) {
        playPuts();
        int count = Selection.count(keys, get.range());
        if (get.revision() > 0) count += addPast(get);
        if (logged) memory += BYTES_PER_KEPT_TREE + Selection.memoryFor(get, count);
        if (get.detail() == Get.Detail.COUNT) return;

        int limit = Selection.limit(get, count);
        boolean filtered =
                !get.created().equals(Get.Revisions.ANY) || !get.modified().equals(Get.Revisions.ANY);
        if (Selection.isInKeyOrder(get)) addSteps(filtered ? count : limit);
        else addSteps((long) STEPS_PER_SORTED_ENTRY * count + (get.sortBy() == Field.VALUE ? valueSteps(count) : 0));
        if (!logged) return;
        // Which entries a filter or a sort picks is not worked out here: the first stand in for them.
        for (KeyValue entry : Selection.within(keys, get.range())) {
            if (limit == 0) break;
            if (!get.created().contains(entry.createRevision())
                    || !get.modified().contains(entry.modRevision())) continue;
            addToReply(entry, get.detail() == Get.Detail.ENTRIES);
            limit--;
        }
    }

    private long valueSteps(int count) {
        return state.bytes() / BYTES_COMPARED_PER_STEP / Math.max(1, keys.size()) * count;
    }

    /** Returns how many versions of that time have been replaced or deleted since, as far as a write needs to know. */
    private int addPast(Get get) {
        History history = state.history();
        int first = history.indexOf(Math.min(get.revision(), state.revision()) + 1);
        addSteps(history.size() - first);
        int replaced = 0;
        for (int index = first; logged && index < history.size(); index++) {
            if (!get.range().contains(history.keyAt(index))) continue;
            KeyValue previous = history.get(index).previous();
            if (previous == null || previous.modRevision() > get.revision()) continue;
            replaced++;
            boolean shown = get.detail() != Get.Detail.COUNT && (get.limit() <= 0 || replaced <= get.limit());
            if (shown) addToReply(previous, get.detail() == Get.Detail.ENTRIES);
        }
        return replaced;
    }

    /** A transaction can put a large value and then read it many times. */
    private void playPuts() {
        long revision = state.revision() + 1;
        for (Put put : unseenPuts) {
            Bytes value = put.keepValue() ? valueOf(keys.get(put.key())) : put.value();
            keys = keys.with(put.key(), new KeyValue(put.key(), value, revision, revision, 1, 0));
        }
        unseenPuts.clear();
    }

    private static Bytes valueOf(@Nullable KeyValue entry) {
        return entry == null ? Bytes.EMPTY : entry.value();
    }

    private void addToReply(KeyValue entry, boolean withValue) {
        replyBytes += (long) REPLY_BYTES_PER_ENTRY
                + entry.key().length()
                + (withValue ? entry.value().length() : 0);
        if (replyBytes > largestReply) throw new StoreException(Reason.REPLY_TOO_LARGE);
    }

    private void addSteps(long more) {
        steps += more;
        if (steps > allowedSteps) throw new StoreException(Reason.TOO_MUCH_WORK);
    }
}
