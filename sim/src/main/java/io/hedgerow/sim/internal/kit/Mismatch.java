package io.hedgerow.sim.internal.kit;

import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The machine threw, or did something else than it had done before. */
final class Mismatch extends RuntimeException {
    private static final long serialVersionUID = 1;

    Mismatch(String what, @Nullable Throwable thrown) {
        super(what, thrown, false, false);
    }

    /** Runs the user's code, and turns what it throws into a mismatch. */
    static <T> T guard(String method, Supplier<T> call) {
        try {
            return call.get();
        } catch (OutOfMemoryError e) {
            throw e; // it says nothing about the machine
        } catch (RuntimeException | Error e) {
            Throwable thrown = e instanceof UncheckedIOException ? e.getCause() : e;
            throw new Mismatch(method + " threw " + thrown, thrown);
        }
    }
}
