package io.hedgerow.kv.internal;

import io.hedgerow.kv.internal.rows.Head;
import io.hedgerow.kv.internal.rows.Scan;
import io.hedgerow.kv.internal.rows.Tables;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Weighs an operation against this member's copy of the store before it runs, both branches of each transaction included.
 * This is the only time at which a write may be refused for what it costs: once it is logged, every member must give it the
 * same effect.
 */
public final class Cost {
    /** So few rows are looked up on any thread, since handing the work to another would take longer. */
    static final int BRIEF_LOOKUPS = 16;

    /** A step is a look at one row. Any transaction may take this many: a few seconds. */
    private static final long STEPS_ALWAYS_ALLOWED = 5_000_000;

    private static final int PASSES_ALLOWED = 4;
    private static final int BYTES_READ_PER_STEP = 4096;
    private static final int REPLY_BYTES_PER_ENTRY = 16;

    /** The paths of the overlay that a transaction has copied stay alive until the reads between its writes are answered. */
    private static final int BYTES_PER_KEPT_OVERLAY = 2048;

    private record Compared(KeyRange range, boolean readsValues) {}

    private final State state;
    private final boolean logged;
    private final long largestReply;
    private final long allowedSteps;

    /** A transaction can put a large value and then read it many times. */
    private final NavigableMap<Bytes, Put> puts = new TreeMap<>();

    private final Map<Compared, Long> conditionSteps = new HashMap<>();
    private long steps;
    private long replyBytes;
    private long memory;

    private Cost(State state, boolean logged, long largestReply) {
        this.state = state;
        this.logged = logged;
        this.largestReply = largestReply;
        long onePass = 2 * state.keyCount() + state.bytes() / BYTES_READ_PER_STEP;
        allowedSteps = Math.max(STEPS_ALWAYS_ALLOWED, PASSES_ALLOWED * onePass);
    }

    /** Whether weighing it, and reading its outcome, looks up only a few rows and scans no range. */
    public static boolean isBrief(Op op) {
        return lookups(op, 0) <= BRIEF_LOOKUPS;
    }

    private static long lookups(Op op, int depth) {
        if (op instanceof Put put) return put.returnPrevious() ? 1 : 0;
        if (op instanceof Delete delete) return delete.returnPrevious() ? lookups(delete.range()) : 0;
        if (op instanceof Get get) return lookups(get.range());
        if (depth == Txn.MAX_DEPTH) return BRIEF_LOOKUPS + 1;
        Txn txn = (Txn) op;
        long lookups = 0;
        for (Condition condition : txn.conditions()) lookups += lookups(condition.range());
        for (Op nested : txn.onSuccess()) lookups += lookups(nested, depth + 1);
        for (Op nested : txn.onFailure()) lookups += lookups(nested, depth + 1);
        return lookups;
    }

    private static long lookups(KeyRange range) {
        return range.isSingleKey() ? 1 : BRIEF_LOOKUPS + 1;
    }

    /** Refuses a read that would take too long. */
    static void ofRead(State state, Op op) {
        new Cost(state, false, Long.MAX_VALUE).add(op, 0);
    }

    /** Whether a write can be logged without being weighed. */
    public static boolean isTrivial(Op op) {
        return !(op instanceof Txn) && !Operations.showsEntries(op);
    }

    /**
     * Refuses a write that would take too long or return too much. Call it within the rows' {@code serve}.
     *
     * @return the memory that its outcome is likely to need
     */
    public static long ofWrite(State state, Op op, long largestReply) {
        Cost cost = new Cost(state, true, largestReply);
        cost.add(op, 0);
        return cost.memory;
    }

    private void add(Op op, int depth) {
        if (op instanceof Put put) {
            if (put.returnPrevious()) addGet(Get.of(KeyRange.key(put.key())));
            if (!put.keepValue() || !puts.containsKey(put.key())) puts.put(put.key(), put);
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
        boolean readsValues = condition.field() == Field.VALUE;
        if (condition.range().isSingleKey() && !readsValues) return;
        addSteps(conditionSteps.computeIfAbsent(new Compared(condition.range(), readsValues), this::stepsOf));
    }

    private long stepsOf(Compared compared) {
        long sum = 0;
        try (Scan<Head> heads = state.tables().heads(compared.range(), Tables.NEWEST)) {
            for (Head head = heads.next(); head != null; head = heads.next())
                sum += stepsOf(head, compared.readsValues());
        }
        return sum;
    }

    private static long stepsOf(Head head, boolean readsValue) {
        return 1 + (readsValue ? 1L + head.valueLength() / BYTES_READ_PER_STEP : 0);
    }

    private void addGet(Get get) {
        boolean past = get.revision() > 0 && get.revision() >= state.compacted() && get.revision() <= state.revision();
        Tally tally = new Tally(get);
        if (!past && !get.range().isEmpty()) {
            for (Put put : puts.tailMap(get.range().start(), true).values()) {
                if (!get.range().contains(put.key())) break;
                tally.add(headAfter(put));
            }
        }
        // A scan of the past also goes over the keys that have come or gone since.
        if (past && !get.range().isSingleKey()) addSteps(state.revision() - get.revision());
        try (Scan<Head> heads = state.tables().heads(get.range(), past ? get.revision() : Tables.NEWEST)) {
            for (Head head = heads.next(); head != null; head = heads.next()) {
                if (past || !puts.containsKey(head.key())) tally.add(head);
            }
        }
        memory += BYTES_PER_KEPT_OVERLAY + Math.max(tally.largestEntry, Math.min(tally.bytes, Pages.WHOLE_BYTES));
    }

    private Head headAfter(Put put) {
        Head kept = put.keepValue() ? state.tables().head(put.key()) : null;
        long revision = state.revision() + 1;
        KeyValue bare = new KeyValue(put.key(), Bytes.EMPTY, revision, revision, 1, 0);
        return new Head(bare, 0, kept != null ? kept.valueLength() : put.value().length(), 0);
    }

    private void addSteps(long more) {
        steps += more;
        if (steps > allowedSteps) throw new StoreException(Reason.TOO_MUCH_WORK);
    }

    /** What one get returns. Which entries a sort picks is not worked out here: the first stand in for them. */
    private final class Tally {
        private final Get get;
        private long entries;
        private long bytes;
        private long largestEntry;

        Tally(Get get) {
            this.get = get;
        }

        void add(Head head) {
            boolean shown = get.detail() != Get.Detail.COUNT
                    && entries < Selection.limit(get)
                    && Selection.passesFilters(get, head);
            addSteps(stepsOf(head, get.sortBy() == Field.VALUE || (shown && get.detail() == Get.Detail.ENTRIES)));
            if (!shown) return;
            long size = Selection.sizeOf(head, get.detail());
            entries++;
            bytes += size;
            largestEntry = Math.max(largestEntry, size);
            replyBytes += size - Pages.ENTRY_BYTES + REPLY_BYTES_PER_ENTRY;
            if (replyBytes > largestReply) throw new StoreException(Reason.REPLY_TOO_LARGE);
        }
    }
}
