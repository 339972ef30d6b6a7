package io.hedgerow.lab.limits;

/** How a spell of writing went. */
record Written(long acknowledged, long errors, long slowestMillis) {
    static final Written NOTHING = new Written(0, 0, 0);

    static Written of(long[] answer) {
        return new Written(answer[0], answer[1], answer[2]);
    }

    Written plus(Written other) {
        return new Written(
                acknowledged + other.acknowledged, errors + other.errors, Math.max(slowestMillis, other.slowestMillis));
    }
}
