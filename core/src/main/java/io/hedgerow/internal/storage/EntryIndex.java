package io.hedgerow.internal.storage;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Where a group's entries are in the log, sorted by slot, at 32 bytes each. Damage and snapshots can leave gaps. */
public final class EntryIndex {
    private static final int SLOT = 0;
    private static final int RECORD = 1;
    private static final int OLDEST_RECORD = 2;
    private static final int POSITION_BEFORE = 3;
    private static final int FIELDS = 4;

    private long[] rows = new long[0];
    private int size;

    /** Adds an entry, or replaces an older copy. {@code oldestRecord} is the first that it or its bodies take. */
    void put(long slot, long record, long oldestRecord, long positionBefore) {
        int row = slot > lastSlot() ? size : firstAbove(SLOT, slot - 1);
        if (row == size || field(row, SLOT) != slot) {
            if ((size + 1) * FIELDS > rows.length) rows = Arrays.copyOf(rows, (size + size / 2 + 1) * FIELDS);
            System.arraycopy(rows, row * FIELDS, rows, (row + 1) * FIELDS, (size - row) * FIELDS);
            size++;
        }
        rows[row * FIELDS + SLOT] = slot;
        rows[row * FIELDS + RECORD] = record;
        rows[row * FIELDS + OLDEST_RECORD] = oldestRecord;
        rows[row * FIELDS + POSITION_BEFORE] = positionBefore;
    }

    public int size() {
        return size;
    }

    public long lastSlot() {
        return size == 0 ? 0 : field(size - 1, SLOT);
    }

    /** The lowest position kept, if the last that was decided is the one given. */
    public long firstPosition(long lastPosition) {
        return (size == 0 ? lastPosition : field(0, POSITION_BEFORE)) + 1;
    }

    /** The records of at most {@code limit} entries after a slot. */
    public long[] recordsAfter(long slot, int limit) {
        return records(firstAbove(SLOT, slot), limit);
    }

    /** The records of at most {@code limit} entries, from the one that holds a kept position. */
    public long[] recordsFromPosition(long position, int limit) {
        return records(Math.max(0, firstAbove(POSITION_BEFORE, position - 1) - 1), limit);
    }

    /** The highest slot whose entry would be lost with the records below a boundary, or 0. */
    public long lastSlotBelow(long boundary) {
        int row = size - 1;
        while (row >= 0 && field(row, OLDEST_RECORD) >= boundary) row--;
        return row < 0 ? 0 : field(row, SLOT);
    }

    /** The records of at most {@code limit} entries after a slot that would be lost with those below a boundary. */
    public long[] recordsBelow(long boundary, long afterSlot, int limit) {
        return IntStream.range(firstAbove(SLOT, afterSlot), size)
                .filter(row -> field(row, OLDEST_RECORD) < boundary)
                .limit(limit)
                .mapToLong(row -> field(row, RECORD))
                .toArray();
    }

    /** How many commands lie above a boundary. A repair can put records out of order, which makes this rough. */
    public long commandsAbove(long boundary, long lastPosition) {
        int row = firstAbove(OLDEST_RECORD, boundary - 1);
        return row == size ? 0 : Math.max(0, lastPosition - field(row, POSITION_BEFORE));
    }

    public void dropThrough(long slot) {
        int dropped = firstAbove(SLOT, slot);
        if (dropped == 0) return;
        rows = Arrays.copyOfRange(rows, dropped * FIELDS, size * FIELDS);
        size -= dropped;
    }

    private long[] records(int firstRow, int limit) {
        long[] records = new long[Math.min(limit, size - firstRow)];
        Arrays.setAll(records, offset -> field(firstRow + offset, RECORD));
        return records;
    }

    private int firstAbove(int column, long value) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (field(middle, column) > value) high = middle;
            else low = middle + 1;
        }
        return low;
    }

    private long field(int row, int column) {
        return rows[row * FIELDS + column];
    }
}
