package io.hedgerow.kv.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Folder;
import io.hedgerow.kv.engine.Cursor;
import io.hedgerow.kv.engine.Engine;
import io.hedgerow.kv.engine.Frozen;
import io.hedgerow.kv.engine.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BooleanSupplier;

/** An engine that counts what is asked of it, and fails on demand. */
final class ProbedEngine implements Engine {
    private final Engine real;
    int gets;
    int scans;
    int rowsScanned;
    int openViews;
    int openCursors;
    int largestWrite;
    RuntimeException readFailure;
    RuntimeException writeFailure;

    /** How many more reads succeed before {@link #readFailure} is thrown. */
    int readsLeft;

    ProbedEngine(Engine real) {
        this.real = real;
    }

    /** Every row, in hexadecimal. */
    List<String> rows() {
        List<String> rows = new ArrayList<>();
        try (Frozen view = real.freeze();
                Cursor all = view.scan(new byte[1], new byte[] {-1})) {
            while (all.next())
                rows.add(HexFormat.of().formatHex(all.key()) + "="
                        + HexFormat.of().formatHex(all.value()));
        }
        return rows;
    }

    @Override
    public void write(List<Row> rows) {
        if (writeFailure != null) throw writeFailure;
        assertThat(rows).map(Row::key).isSortedAccordingTo(Arrays::compareUnsigned);
        largestWrite = Math.max(largestWrite, rows.size());
        real.write(rows);
    }

    @Override
    public void clear() {
        real.clear();
    }

    @Override
    public Frozen freeze() {
        openViews++;
        Frozen view = real.freeze();
        return new Frozen() {
            private boolean closed;

            @Override
            public byte[] get(byte[] key) {
                gets++;
                read(closed);
                return view.get(key);
            }

            @Override
            public Cursor scan(byte[] from, byte[] to) {
                scans++;
                read(closed);
                assertThat(Arrays.compareUnsigned(from, to)).isNotPositive();
                return new ProbedCursor(view.scan(from, to), () -> closed);
            }

            @Override
            public void close() {
                assertThat(closed).isFalse();
                closed = true;
                openViews--;
            }
        };
    }

    private void read(boolean viewIsClosed) {
        if (viewIsClosed) throw new AssertionError("a view was read after it was released");
        if (readFailure != null && readsLeft-- <= 0) throw readFailure;
    }

    @Override
    public void checkpoint(Folder target) throws IOException {
        real.checkpoint(target);
    }

    @Override
    public void close() {
        real.close();
    }

    private final class ProbedCursor implements Cursor {
        private final Cursor cursor;
        private final BooleanSupplier viewIsClosed;
        private boolean onRow;

        ProbedCursor(Cursor cursor, BooleanSupplier viewIsClosed) {
            this.cursor = cursor;
            this.viewIsClosed = viewIsClosed;
            openCursors++;
        }

        @Override
        public boolean next() {
            rowsScanned++;
            read(viewIsClosed.getAsBoolean());
            onRow = cursor.next();
            return onRow;
        }

        @Override
        public boolean skipTo(byte[] key) {
            assertThat(Arrays.compareUnsigned(key(), key)).isNegative();
            onRow = cursor.skipTo(key);
            return onRow;
        }

        @Override
        public byte[] key() {
            if (!onRow) throw new AssertionError("the cursor is on no row");
            return cursor.key();
        }

        @Override
        public byte[] value() {
            return cursor.value();
        }

        @Override
        public void close() {
            openCursors--;
        }
    }
}
