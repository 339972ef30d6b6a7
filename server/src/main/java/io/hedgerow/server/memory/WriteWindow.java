package io.hedgerow.server.memory;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a bulk load waiting in front of the log, which nothing can pass once it is inside. Commands that skip the window,
 * such as the renewals of leases, then have little ahead of them. Writes take their turns in order. Thread-safe.
 *
 * <p>It widens while writes wait for it and those inside are quick, and narrows while they are slow.
 */
public final class WriteWindow {
    private static final long NARROWEST_BYTES = 1 << 20;
    private static final long WIDEST_BYTES = 16 << 20;
    private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(6);

    private record Waiting(long bytes, long since, CompletableFuture<Boolean> admitted) {}

    private final LongSupplier clock;
    private final Supplier<? extends RuntimeException> refusal;
    private final Queue<Waiting> queue = new ArrayDeque<>();
    private long width = NARROWEST_BYTES;
    private long used;
    private boolean admitting;

    /** The refusal is for a write that has waited too long, and was never made. */
    public WriteWindow(LongSupplier clock, Supplier<? extends RuntimeException> refusal) {
        this.clock = clock;
        this.refusal = refusal;
    }

    /** Makes a write once there is room for it. One that is wider than the window goes alone. */
    public <T> CompletableFuture<T> pass(long bytes, Supplier<CompletableFuture<T>> write) {
        CompletableFuture<Boolean> turn = enter(bytes);
        if (turn == null) return make(bytes, write);
        return turn.thenCompose(
                admitted -> admitted ? make(bytes, write) : CompletableFuture.failedFuture(refusal.get()));
    }

    /** Null if it need not wait. */
    private synchronized @Nullable CompletableFuture<Boolean> enter(long bytes) {
        if (!admitting && queue.isEmpty() && tryTake(bytes)) return null;
        Waiting waiting = new Waiting(bytes, clock.getAsLong(), new CompletableFuture<>());
        queue.add(waiting);
        return waiting.admitted();
    }

    private boolean tryTake(long bytes) {
        if (used > 0 && used + bytes > width) return false;
        used += bytes;
        return true;
    }

    private <T> CompletableFuture<T> make(long bytes, Supplier<CompletableFuture<T>> write) {
        long start = clock.getAsLong();
        try {
            return write.get().whenComplete((done, failure) -> leave(bytes, clock.getAsLong() - start));
        } catch (RuntimeException failure) {
            leave(bytes, 0);
            throw failure;
        }
    }

    /** Only one thread admits at a time, and in a loop: a write that fails at once comes back here. */
    private void leave(long bytes, long nanos) {
        synchronized (this) {
            used -= bytes;
            if (nanos >= SLOW_NANOS) width = Math.max(NARROWEST_BYTES, width - bytes / 2);
            else if (!queue.isEmpty()) width = Math.min(WIDEST_BYTES, width + bytes / 2);
            if (admitting || queue.isEmpty()) return;
            admitting = true;
        }
        for (Runnable next = nextTurn(); next != null; next = nextTurn()) next.run();
    }

    private synchronized @Nullable Runnable nextTurn() {
        Waiting first = queue.peek();
        boolean inTime = first != null && clock.getAsLong() - first.since() < PATIENCE_NANOS;
        if (first == null || (inTime && !tryTake(first.bytes()))) {
            admitting = false;
            return null;
        }
        queue.remove();
        return () -> first.admitted().complete(inTime);
    }
}
