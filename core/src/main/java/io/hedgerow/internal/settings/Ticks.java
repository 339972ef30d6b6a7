package io.hedgerow.internal.settings;

import java.util.concurrent.TimeUnit;

/**
 * The slow beat on which a node looks after its links and its cluster. Silence is counted in ticks and not in time, so
 * that a node that was frozen does not blame the others when it wakes.
 */
public final class Ticks {
    public static final long NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** A link that has been silent for this many ticks no longer makes its member reachable. */
    public static final int UNTIL_UNREACHABLE = 5;

    private Ticks() {}
}
