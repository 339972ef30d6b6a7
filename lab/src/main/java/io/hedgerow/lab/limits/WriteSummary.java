package io.hedgerow.lab.limits;

/** How a spell of writing went. */
record WriteSummary(long acknowledged, long errors, long slowestMillis) {
    static final WriteSummary NOTHING = new WriteSummary(0, 0, 0);

    static WriteSummary of(long[] answer) {
        return new WriteSummary(answer[0], answer[1], answer[2]);
    }

    WriteSummary plus(WriteSummary other) {
        return new WriteSummary(
                acknowledged + other.acknowledged, errors + other.errors, Math.max(slowestMillis, other.slowestMillis));
    }
}
