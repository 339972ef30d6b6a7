package io.hedgerow.kv;

import io.hedgerow.kv.internal.State;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** The state that this member's readers see, and where their reads run. Thread-safe, with one writer at a time. */
final class Published {
    private final Executor briefReads;
    private final Executor longReads;
    private volatile State state = State.empty();

    Published(Executor briefReads, Executor longReads) {
        this.briefReads = briefReads;
        this.longReads = longReads;
    }

    /** For its counters and leases only: its rows may be released at any time. */
    State peek() {
        return state;
    }

    /** The caller must release it. */
    State retain() {
        while (true) {
            State newest = state;
            if (newest.rows().tryRetain()) return newest;
        }
    }

    /** Takes over the caller's hold on a state. */
    void replaceBy(State next) {
        State old = state;
        state = next;
        old.release();
    }

    /** Runs a read that a write needs, and then what releases its rows. A brief one runs here, so writes keep their order. */
    <T> CompletableFuture<T> run(boolean brief, Supplier<T> read, Runnable release) {
        return runOn(brief ? Runnable::run : longReads, read, release);
    }

    /** The same for a client's read. Even a brief one may wait for the disk, which serves several at once. */
    <T> CompletableFuture<T> read(boolean brief, Supplier<T> read, Runnable release) {
        return runOn(brief ? briefReads : longReads, read, release);
    }

    private static <T> CompletableFuture<T> runOn(Executor threads, Supplier<T> read, Runnable release) {
        Supplier<T> releasing = () -> {
            try {
                return read.get();
            } finally {
                release.run();
            }
        };
        return CompletableFuture.supplyAsync(releasing, threads);
    }
}
