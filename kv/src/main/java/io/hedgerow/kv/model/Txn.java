package io.hedgerow.kv.model;

import java.util.List;

/**
 * Runs one of two lists of operations, atomically and as one revision. All conditions, those of nested transactions
 * too, see the keys as they were before it; each operation sees the ones before it. If one fails, none takes effect.
 */
public record Txn(List<Condition> conditions, List<Op> onSuccess, List<Op> onFailure) implements Op {
    /** How deep transactions may nest, the outermost included. */
    public static final int MAX_DEPTH = 32;

    public Txn {
        conditions = List.copyOf(conditions);
        onSuccess = List.copyOf(onSuccess);
        onFailure = List.copyOf(onFailure);
    }

    /** Which list ran, and one outcome for each of its operations. */
    public record Result(long revision, boolean succeeded, List<Outcome> outcomes) implements Outcome {}

    public static Txn when(Condition... conditions) {
        return new Txn(List.of(conditions), List.of(), List.of());
    }

    public Txn then(Op... ops) {
        return new Txn(conditions, List.of(ops), onFailure);
    }

    public Txn otherwise(Op... ops) {
        return new Txn(conditions, onSuccess, List.of(ops));
    }

    @Override
    public boolean writes() {
        return onSuccess.stream().anyMatch(Op::writes) || onFailure.stream().anyMatch(Op::writes);
    }
}
