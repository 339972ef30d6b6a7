package io.hedgerow.internal.quepaxa;

/** The names under which the core counts what happens. */
final class Events {
    static final String FAST_PATH = "quepaxa.fast_path";
    static final String SLOW_PATH = "quepaxa.slow_path";
    static final String LEARNED_FROM_ECHOES = "quepaxa.learned_from_echoes";
    static final String LEADERLESS_ROUND = "quepaxa.leaderless_round";
    static final String LEADERLESS_ROUND_DECIDED = "quepaxa.leaderless_round_decided";
    static final String STEP = "quepaxa.step";
    static final String LATER_ROUND = "quepaxa.later_round";
    static final String STEP_CATCH_UP = "quepaxa.step_catch_up";
    static final String RESEND = "quepaxa.resend";
    static final String BODY_NEEDED = "quepaxa.body_needed";
    static final String SPREAD = "quepaxa.spread";
    static final String HEDGE = "quepaxa.hedge";
    static final String GAP_FILLED = "quepaxa.gap_filled";
    static final String PLEA = "quepaxa.plea";
    static final String SLOT_LOST = "quepaxa.slot_lost";
    static final String TAKEOVER = "quepaxa.takeover";
    static final String HANDOVER = "quepaxa.handover";
    static final String TRIAL = "quepaxa.trial";
    static final String LEADERLESS = "quepaxa.leaderless";

    private Events() {}
}
