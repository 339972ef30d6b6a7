package io.hedgerow.kv.internal.rows;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.kv.engine.Cursor;
import io.hedgerow.kv.engine.EngineClosedException;
import io.hedgerow.kv.engine.Frozen;
import io.hedgerow.kv.engine.MemoryEngine;
import io.hedgerow.kv.engine.Row;
import io.hedgerow.kv.internal.tree.Tree;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows at one instant: a frozen view of the engine, under an overlay of changes that it has yet to be given. Immutable.
 *
 * <p>The view is counted. Whoever keeps an instance beyond the call that gave it must retain it, and release it once.
 */
public final class Rows {
    private static final Frozen NOTHING = new MemoryEngine().freeze();

    private final Base base;
    private final Tree<byte[], Row> overlay;

    /** The first holder is its maker. */
    Rows(Frozen frozen, Consumer<String> onDamage) {
        this(new Base(frozen, onDamage, new AtomicInteger(1)), Tree.byBytes());
    }

    private Rows(Base base, Tree<byte[], Row> overlay) {
        this.base = base;
        this.overlay = overlay;
    }

    private record Base(Frozen frozen, Consumer<String> onDamage, AtomicInteger holders) {}

    /** Apart, so that its thread starts only once it is needed. */
    private static final class Unreachable {
        static final Cleaner CLEANER = Cleaner.create();
    }

    public static Rows none() {
        return new Rows(NOTHING, damage -> {});
    }

    /** False if the last holder has let go. */
    public boolean tryRetain() {
        return base.holders().getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    /** For a caller that knows it to be held. */
    public Rows retain() {
        if (!tryRetain()) throw new IllegalStateException("these rows have been released");
        return this;
    }

    public void release() {
        if (base.holders().decrementAndGet() == 0) base.frozen().close();
    }

    /** Retains it until the result is run, which may be done many times, or until the owner is unreachable. */
    public Runnable retainFor(Object owner) {
        retain();
        return Unreachable.CLEANER.register(owner, this::release)::clean;
    }

    /** Reads for a client, to whom trouble with the engine is a refusal. A command must never read like this. */
    public <T> T serve(Supplier<T> read) {
        if (!tryRetain()) throw new StoreException(Reason.CLOSED);
        try {
            return read.get();
        } catch (EngineClosedException closed) {
            throw new StoreException(Reason.INSTALLING);
        } catch (DamagedStateException damage) {
            report(damage);
            throw new StoreException(Reason.DAMAGED);
        } finally {
            release();
        }
    }

    /** Has the replica repaired, for damage that was found off the apply thread. */
    public void report(DamagedStateException damage) {
        base.onDamage().accept(String.valueOf(damage.getMessage()));
    }

    byte @Nullable [] get(byte[] key) {
        Row changed = overlay.get(key);
        return changed != null ? changed.value() : base.frozen().get(key);
    }

    Cursor scan(byte[] from, byte[] to) {
        Iterator<Row> changes = overlay.between(from, to);
        Cursor stored = base.frozen().scan(from, to);
        return changes.hasNext() ? new OverlaidCursor(stored, changes) : stored;
    }

    Rows with(Row row) {
        return new Rows(base, overlay.with(row.key(), row));
    }

    List<Row> changes() {
        List<Row> changes = new ArrayList<>(overlay.size());
        overlay.forEach(changes::add);
        return changes;
    }

    boolean sharesViewWith(Rows other) {
        return base.equals(other.base);
    }
}
