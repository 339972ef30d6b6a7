package io.hedgerow.internal.storage;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What the cores of one epoch have stored: a header, and a state for each slot beyond the prefix or each instance that has
 * no slot yet. Whatever is here is in the log too, durably once {@link #areDurable} says so, and pins the {@link Bodies}
 * that it names. A vote is forgotten only after the record that makes it needless has been added to the log, so recovery
 * finds one or the other.
 */
public final class Votes {
    /** A state, and the oldest record that it or its bodies take. */
    private record Saved(SlotState state, long oldestRecord) {}

    private final long group;
    private final Journal journal;
    private final Bodies bodies;
    private final NavigableMap<Long, SlotState> slots = new TreeMap<>();
    private final NavigableMap<Long, SlotState> view = Collections.unmodifiableNavigableMap(slots);
    private final Map<Long, Long> oldestRecords = new HashMap<>();
    private final Map<Long, SlotState> instances = new TreeMap<>();
    private final Map<Long, Long> oldestInstanceRecords = new TreeMap<>();
    private byte[] header = RecordKind.NO_PAYLOAD;
    private long headerRecord = Long.MAX_VALUE;
    private long epoch;
    private long lastRecord;

    Votes(long group, Journal journal, Bodies bodies) {
        this.group = group;
        this.journal = journal;
        this.bodies = bodies;
    }

    public long epoch() {
        return epoch;
    }

    /**
     * Forgets the votes of earlier epochs, and logs that. Otherwise recovery could find a void vote whose body has been
     * trimmed since, and take it for one that was lost.
     */
    public void enter(long next) {
        if (next < epoch) throw new InvariantViolation("voting again in an epoch that has ended", epoch, next);
        if (next == epoch) return;
        List.copyOf(instances.keySet()).forEach(this::dropInstance);
        dropFrom(0);
        epoch = next;
        clear();
    }

    void clear() {
        forget(slots);
        List.copyOf(instances.keySet()).forEach(this::releaseInstance);
        header = RecordKind.NO_PAYLOAD;
        headerRecord = Long.MAX_VALUE;
    }

    public NavigableMap<Long, SlotState> slots() {
        return view;
    }

    public byte[] header() {
        return header;
    }

    /** Whether all that was stored is synced. A vote that left sooner could be forgotten, and then contradicted. */
    public boolean areDurable() {
        return journal.isDurable(lastRecord);
    }

    /** Runs the action once what has been stored so far, and is not durable yet, has become so. */
    public void whenDurable(Runnable action) {
        journal.whenDurable(lastRecord, action);
    }

    public void store(long slot, SlotState state) {
        put(slot, state, write(RecordKind.VOTE.tag(slot), state));
    }

    public Map<Long, SlotState> instances() {
        return Collections.unmodifiableMap(instances);
    }

    public void storeInstance(long key, SlotState state) {
        putInstance(key, state, write(RecordKind.INSTANCE.tag(key), state));
    }

    /** Nobody waits for the record: if a crash loses it, the instance is only dropped again. */
    public void dropInstance(long key) {
        if (releaseInstance(key)) journal.append(group, RecordKind.INSTANCE_END.tag(key), RecordKind.NO_PAYLOAD);
    }

    public void storeHeader(byte[] next) {
        append(RecordKind.HEADER.tag(0), new Encoder().varint(epoch).bytes(next).toByteArray());
        header = next;
        headerRecord = lastRecord;
    }

    public void dropFrom(long slot) {
        if (slots.ceilingKey(slot) == null) return;
        append(RecordKind.DROP.tag(slot), RecordKind.NO_PAYLOAD);
        forget(slots.tailMap(slot, true));
    }

    /** Frees the slots that an entry or a floor, already added to the log, has made needless. */
    void freeThrough(long slot) {
        while (!slots.isEmpty() && slots.firstKey() <= slot) {
            Map.Entry<Long, SlotState> first = slots.pollFirstEntry();
            release(first.getKey(), first.getValue());
        }
    }

    /** Logs again whatever depends on a record below the boundary. */
    void moveAbove(long boundary) {
        bodies.forgetBelow(boundary);
        if (headerRecord < boundary) storeHeader(header);
        new TreeMap<>(slots).forEach((slot, state) -> {
            if (oldestRecords.getOrDefault(slot, 0L) < boundary) store(slot, state);
        });
        new TreeMap<>(instances).forEach((key, state) -> {
            if (oldestInstanceRecords.getOrDefault(key, 0L) < boundary) storeInstance(key, state);
        });
    }

    void recoverHeader(long record, LogStore store) throws IOException {
        Decoder in = new Decoder(store.read(record));
        epoch = in.varint();
        header = in.bytes();
        headerRecord = record;
    }

    void recoverSlot(long slot, long record, LogStore store) throws IOException {
        Saved saved = read(record, store);
        put(slot, saved.state, saved.oldestRecord);
    }

    void recoverInstance(long key, long record, LogStore store) throws IOException {
        Saved saved = read(record, store);
        putInstance(key, saved.state, saved.oldestRecord);
    }

    /** Logs a state and pins its bodies. Returns the oldest record that they take. */
    private long write(long tag, SlotState state) {
        Encoder out = new Encoder()
                .varint(epoch)
                .bytes(state.state())
                .varint(state.values().size());
        long oldest = Long.MAX_VALUE;
        for (Value value : state.values()) oldest = Math.min(oldest, bodies.write(value, out));
        append(tag, out.toByteArray());
        return Math.min(oldest, lastRecord);
    }

    private Saved read(long record, LogStore store) throws IOException {
        Decoder in = new Decoder(store.read(record));
        epoch = in.varint();
        byte[] state = in.bytes();
        List<Value> values = new ArrayList<>();
        List<Map.Entry<Batch, Long>> places = new ArrayList<>();
        for (int left = in.length(); left > 0; left--) {
            values.add(Bodies.read(in, store, (batch, at) -> places.add(Map.entry(batch, at))));
        }
        long oldest = record;
        for (Map.Entry<Batch, Long> place : places) {
            bodies.adopt(place.getKey(), place.getValue());
            oldest = Math.min(oldest, place.getValue());
        }
        return new Saved(new SlotState(state, values), oldest);
    }

    private void append(long tag, byte[] payload) {
        lastRecord = journal.append(group, tag, payload);
        journal.demandSync(lastRecord);
    }

    private void put(long slot, SlotState state, long oldestRecord) {
        SlotState replaced = slots.put(slot, state);
        if (replaced != null) release(slot, replaced);
        oldestRecords.put(slot, oldestRecord);
    }

    private void putInstance(long key, SlotState state, long oldestRecord) {
        releaseInstance(key);
        instances.put(key, state);
        oldestInstanceRecords.put(key, oldestRecord);
    }

    /** Returns whether there was such an instance. */
    private boolean releaseInstance(long key) {
        SlotState state = instances.remove(key);
        if (state == null) return false;
        oldestInstanceRecords.remove(key);
        for (Value value : state.values()) bodies.unpin(value);
        return true;
    }

    private void forget(NavigableMap<Long, SlotState> part) {
        part.forEach(this::release);
        part.clear();
    }

    private void release(long slot, SlotState state) {
        oldestRecords.remove(slot);
        for (Value value : state.values()) bodies.unpin(value);
    }
}
