package io.hedgerow.kv.internal;

import io.hedgerow.kv.internal.rows.Rows;
import io.hedgerow.kv.internal.rows.Tables;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Txn;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of an operation that has run, before anything is read for it. It holds frozen rows, so any thread may build it
 * later, and a failure to do so changes nothing in the store. It must be released.
 */
public final class Answer {
    /** Builds the outcome of one get, put or delete. */
    interface Step {
        Outcome build(Room room);
    }

    private final List<Step> steps = new ArrayList<>();
    private final List<Rows> held = new ArrayList<>();
    private @Nullable Outcome outline;

    Answer() {}

    /** Adds a step that reads nothing. */
    void add(Outcome whole) {
        steps.add(room -> whole);
    }

    /** Takes over some retained rows, for a step that is added now or after the next change. */
    Tables hold(Rows rows) {
        held.add(rows);
        return new Tables(rows);
    }

    void add(Tables read, Step step) {
        steps.add(room -> read.rows().serve(() -> step.build(room)));
    }

    void finish(Outcome ran) {
        outline = ran;
    }

    public long revision() {
        return Objects.requireNonNull(outline).revision();
    }

    public Outcome build(Room room) {
        return fill(Objects.requireNonNull(outline), steps.iterator(), room);
    }

    public void release() {
        held.forEach(Rows::release);
        held.clear();
    }

    private static Outcome fill(Outcome part, Iterator<Step> steps, Room room) {
        if (!(part instanceof Txn.Result txn)) return steps.next().build(room);
        List<Outcome> outcomes = new ArrayList<>(txn.outcomes().size());
        for (Outcome nested : txn.outcomes()) outcomes.add(fill(nested, steps, room));
        return new Txn.Result(txn.revision(), txn.succeeded(), outcomes);
    }
}
