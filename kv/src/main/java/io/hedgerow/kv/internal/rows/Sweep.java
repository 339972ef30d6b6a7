package io.hedgerow.kv.internal.rows;

import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.internal.codec.Output;
import java.util.ArrayList;
import java.util.List;

/**
 * How far a member has got with deleting the rows that compactions left behind. No read or watch can see those, so members
 * need not agree on it.
 *
 * <p>A pass walks the events up to its target, and deletes the version that each replaced. It never touches a head, or the
 * value of a version that was live at the target. A watch may still start at the target, so the events of that revision stay
 * until the next pass, which begins with them.
 *
 * @param target the compaction that this pass is for
 * @param next the first event that it has yet to visit
 */
public record Sweep(long target, Address next) {
    public static final Sweep NONE = new Sweep(0, Address.startOf(1));

    private static final int EVENTS_PER_STEP = 256;
    private static final int BYTES_PER_STEP = 1 << 20;

    /** Rows to delete, and where the sweep stands once they are. */
    public record Step(List<byte[]> doomed, Sweep after) {}

    public boolean hasWork(long compacted) {
        return isInPass() || target < compacted;
    }

    /** Whether another compaction has come before the last was swept. */
    public boolean isBehind(long compacted) {
        return isInPass() && target < compacted;
    }

    /** It only reads. */
    public Step step(Tables tables, long compacted) {
        if (!isInPass()) return new Step(List.of(), new Sweep(compacted, Address.startOf(target)));
        List<byte[]> doomed = new ArrayList<>();
        try (Scan<Change> changes = tables.changes(next, target)) {
            long bytes = 0;
            int events = 0;
            for (Change change = changes.next(); change != null; change = changes.next()) {
                Address previous = change.previous();
                if (previous != null) doomed.add(Layout.past(change.key(), change.revision()));
                if (previous != null && previous.revision() < target) doomed.add(Layout.change(previous));
                if (change.isDeletion() && change.revision() < target) doomed.add(Layout.change(change.address()));
                bytes += (long) change.key().length() + change.entry().value().length();
                if (++events == EVENTS_PER_STEP || bytes > BYTES_PER_STEP)
                    return new Step(doomed, new Sweep(target, change.address().next()));
            }
        }
        return new Step(doomed, new Sweep(target, Address.startOf(target + 1)));
    }

    public void writeTo(Output out) {
        out.number(target).number(next.revision()).number(next.index());
    }

    public static Sweep read(Input in) {
        return new Sweep(in.number(), new Address(in.number(), in.number()));
    }

    private boolean isInPass() {
        return next.revision() <= target;
    }
}
