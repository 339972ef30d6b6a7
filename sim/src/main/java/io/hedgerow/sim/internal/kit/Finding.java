package io.hedgerow.sim.internal.kit;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A fault in the machine, and the command at which it showed. */
public record Finding(
        long seed,
        Step step,
        String what,
        Cause cause,
        @Nullable Throwable thrown) {
    private static final String NOT_CANONICAL = "\n  If the two snapshots are one state in another order, the machine"
            + " may be correct. Write the snapshot in sorted order, give the machine a digest(), or call"
            + " compareStatesBy.";

    public Finding because(Cause other) {
        return new Finding(seed, step, what, other, thrown);
    }

    public AssertionError toError(Function<byte[], String> showCommand) {
        String message = "the state machine fails with seed " + seed + " at position " + step.position()
                + "\n  command: " + showCommand.apply(step.command())
                + "\n  context: time " + step.time() + ", version " + step.version()
                + "\n  what differed: " + what
                + "\n  likely cause: " + cause.explanation()
                + (mayBeOnlyTheEncoding() ? NOT_CANONICAL : "")
                + "\n  To run this seed alone, add .seed(" + seed + ").";
        return new AssertionError(message, thrown);
    }

    private boolean mayBeOnlyTheEncoding() {
        return what.startsWith(Facts.SNAPSHOT) && cause != Cause.QUERY_WRITES && cause != Cause.SNAPSHOT_NOT_FROZEN;
    }
}
