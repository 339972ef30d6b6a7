package io.hedgerow.kv.internal.rows;

import io.hedgerow.kv.engine.Cursor;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Items that are read one at a time. It must be closed. */
public interface Scan<T> extends AutoCloseable {
    /** Null after the last. */
    @Nullable
    T next();

    @Override
    default void close() {}

    static <T> Scan<T> of(List<T> items) {
        Iterator<T> each = items.iterator();
        return () -> each.hasNext() ? each.next() : null;
    }

    /** The items of a cursor, which it closes. */
    static <T> Scan<T> of(Cursor cursor, Function<Cursor, T> reader) {
        return new Scan<>() {
            @Override
            public @Nullable T next() {
                return cursor.next() ? reader.apply(cursor) : null;
            }

            @Override
            public void close() {
                cursor.close();
            }
        };
    }

    /** Those of its items that pass a test. Closing either closes both. */
    default Scan<T> where(Predicate<T> test) {
        Scan<T> all = this;
        return new Scan<>() {
            @Override
            public @Nullable T next() {
                T item = all.next();
                while (item != null && !test.test(item)) item = all.next();
                return item;
            }

            @Override
            public void close() {
                all.close();
            }
        };
    }
}
