package io.hedgerow.lab.experiments;

import java.util.Locale;

/** Something measured. Its name, in lower case, heads its column in a CSV file. */
enum Figure {
    OFFERED_PER_S("offered, commands/s"),
    COMPLETED_PER_S("completed, commands/s"),
    MEDIAN_MS("median latency, ms"),
    P99_MS("99th percentile, ms"),
    UNANSWERED_PERCENT("unanswered, %"),
    BYTES_PER_COMMAND("bytes sent a command"),
    BUSIEST_SENDER_PERCENT("busiest member's share of bytes, %"),
    LEADER_CHANGES("changes of leader"),
    FAST_PATH_PERCENT("fast path, % of decisions"),
    STEPS_PER_DECISION("steps a decision"),
    ROUNDS_DECIDING_PERCENT("leaderless rounds that decide, %"),
    PAUSE_MS("longest pause, ms"),
    LEADER_SLOWDOWN("leader's slowness, 1 = fastest"),
    FOUND_AFTER_S("fastest leads after, s");

    final String label;

    Figure(String label) {
        this.label = label;
    }

    String column() {
        return name().toLowerCase(Locale.ROOT);
    }
}
