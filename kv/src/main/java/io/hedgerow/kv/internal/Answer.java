package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Txn;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * The outcome of an operation that has run, before anything is read for it. It refers to immutable trees, so any thread
 * may build it later, and a failure to do so changes nothing in the store.
 */
public final class Answer {
    /** Builds the outcome of one get, put or delete. */
    interface Step {
        Outcome build(LongConsumer room);
    }

    private final Outcome outline;
    private final List<Step> steps;

    Answer(Outcome outline, List<Step> steps) {
        this.outline = outline;
        this.steps = steps;
    }

    public long revision() {
        return outline.revision();
    }

    /** {@code room} is told of the memory before it is used, and throws to refuse it. */
    public Outcome build(LongConsumer room) {
        return fill(outline, steps.iterator(), room);
    }

    private static Outcome fill(Outcome part, Iterator<Step> steps, LongConsumer room) {
        if (!(part instanceof Txn.Result txn)) return steps.next().build(room);
        List<Outcome> outcomes = new ArrayList<>(txn.outcomes().size());
        for (Outcome nested : txn.outcomes()) outcomes.add(fill(nested, steps, room));
        return new Txn.Result(txn.revision(), txn.succeeded(), outcomes);
    }
}
