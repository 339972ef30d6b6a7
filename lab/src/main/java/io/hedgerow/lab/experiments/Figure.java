package io.hedgerow.lab.experiments;

import java.util.Locale;

/** Something measured. Its name, in lower case, heads its column in a CSV file. */
enum Figure {
    OFFERED_PER_S("offered", Unit.PER_S),
    COMPLETED_PER_S("completed", Unit.PER_S),
    /** Answers beyond the number of commands due, which went to commands from before the measurement. */
    BACKLOG_CLEARED_PER_S("backlog cleared", Unit.PER_S),
    COMPLETED_PERCENT("share of the load completed", Unit.PERCENT),
    BORNE_PER_S("load borne", Unit.PER_S),
    /** 1 if the group fell behind its load or stopped answering, and otherwise 0. */
    COLLAPSED("collapsed", Unit.NONE),
    MEAN_MS("mean latency", Unit.MS),
    MEDIAN_MS("median latency", Unit.MS),
    P99_MS("99th percentile", Unit.MS),
    UNANSWERED_PERCENT("unanswered", Unit.PERCENT),
    BYTES_PER_COMMAND("sent for each command", Unit.BYTES),
    BUSIEST_SENDER_PERCENT("busiest member's share of bytes", Unit.PERCENT),
    LEADER_CHANGES("changes of leader", Unit.NONE),
    FAST_PATH_PERCENT("decisions on the fast path", Unit.PERCENT),
    STEPS_PER_DECISION("steps a decision", Unit.NONE),
    ROUNDS_DECIDING_PERCENT("leaderless rounds that decide", Unit.PERCENT),
    PAUSE_MS("longest pause", Unit.MS),
    LEADER_SLOWDOWN("leader's slowness, 1 = fastest", Unit.NONE),
    FOUND_AFTER_S("fastest leads after", Unit.SECONDS);

    final String label;
    final Unit unit;

    Figure(String label, Unit unit) {
        this.label = label;
        this.unit = unit;
    }

    /** For a chart's axis. */
    String caption() {
        return unit.caption(label);
    }

    String column() {
        return name().toLowerCase(Locale.ROOT);
    }
}
