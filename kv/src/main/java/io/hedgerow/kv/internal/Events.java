package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.KeyRange;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The events in a stretch of the history that concern a range, as a list that copies nothing. One revision can hold an
 * event for every key, and any number of watches can be reading it. It is quick when read in order.
 */
public final class Events extends AbstractList<Event> {
    /** So few are copied, since a view keeps the events between them alive too. */
    private static final int COPIED = 256;

    private final History stretch;
    private final KeyRange range;
    private final int size;
    private int lastIndex = -1;
    private int lastPlace = -1;

    private Events(History stretch, KeyRange range, int size) {
        this.stretch = stretch;
        this.range = range;
        this.size = size;
    }

    /** {@code count} is how many of the events from {@code from} up to {@code to} lie in the range. */
    public static List<Event> of(History history, int from, int to, KeyRange range, int count) {
        if (count > COPIED) return new Events(history.slice(from, to), range, count);
        List<Event> events = new ArrayList<>(count);
        for (int index = from; events.size() < count; index++) {
            if (range.contains(history.keyAt(index))) events.add(history.get(index));
        }
        return events;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public synchronized Event get(int index) {
        Objects.checkIndex(index, size);
        if (size == stretch.size()) return stretch.get(index);
        while (lastIndex != index) {
            int step = index > lastIndex ? 1 : -1;
            lastPlace += step;
            while (!range.contains(stretch.keyAt(lastPlace))) lastPlace += step;
            lastIndex += step;
        }
        return stretch.get(lastPlace);
    }
}
