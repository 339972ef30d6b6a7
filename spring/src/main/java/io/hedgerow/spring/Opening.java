package io.hedgerow.spring;

import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Holds the calls that are made before a group is open, and passes them on in their order once it is. Thread-safe. */
final class Opening {
    private static final long MAX_WAITING_BYTES = 32 << 20;
    private static final int BYTES_PER_CALL = 1024;

    private record Waiting(long bytes, Consumer<Group> send, CompletableFuture<?> result) {}

    private final Node node;
    private final String name;
    private final Duration patience;
    private final CompletableFuture<Group> opened;

    /** Guarded by this, as is {@link #waitingBytes}. */
    private final Set<Waiting> waiting = new LinkedHashSet<>();

    private long waitingBytes;

    /** Set once no call waits, so that a later one cannot pass an earlier. */
    private volatile @Nullable Group group;

    Opening(Node node, String name, Duration patience) {
        this.node = node;
        this.name = name;
        this.patience = patience;
        opened = node.group(name);
        opened.whenComplete(this::release);
    }

    /** The group, or null while it is not open. */
    @Nullable
    Group group() {
        return group;
    }

    /** The group, for what need not keep its order with the calls that wait. */
    Group requireOpen() {
        if (!opened.isDone()) throw new IllegalStateException(notOpen("it has given out no position"));
        return opened.join();
    }

    /** Calls back when the group is open or never will be, however long that takes. */
    void whenSettled(BiConsumer<Group, @Nullable Throwable> callback) {
        opened.whenComplete((open, failure) -> callback.accept(open, failure == null ? null : unwrap(failure)));
    }

    /** One of the node's own futures, which refuses to be waited for inside a state machine. */
    <T> CompletableFuture<T> newFuture() {
        return opened.newIncompleteFuture();
    }

    /** Makes the call now, or when the group opens. It is rejected, with the node's health, if that takes too long. */
    <T> CompletableFuture<T> call(int bytes, Function<Group, CompletableFuture<T>> call) {
        Group open = group;
        if (open != null) return call.apply(open);
        CompletableFuture<T> result = newFuture();
        Waiting waiter = new Waiting(bytes + (long) BYTES_PER_CALL, target -> forward(call, target, result), result);
        synchronized (this) {
            open = group;
            if (open != null) return call.apply(open);
            if (opened.isCompletedExceptionally()) {
                whenSettled((never, failure) -> result.completeExceptionally(failure));
            } else if (waitingBytes > MAX_WAITING_BYTES) {
                result.completeExceptionally(
                        new RejectedException(Reason.OVERLOADED, notOpen("too many calls wait for it")));
            } else {
                waiting.add(waiter);
                waitingBytes += waiter.bytes;
                CompletableFuture.delayedExecutor(patience.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
                        .execute(() -> expire(waiter));
            }
        }
        return result;
    }

    private void expire(Waiting waiter) {
        synchronized (this) {
            if (!waiting.remove(waiter)) return;
            waitingBytes -= waiter.bytes;
        }
        // Not on the JVM's one timer thread, which a caller's callback could block.
        node.health()
                .thenAcceptAsync(health -> waiter.result.completeExceptionally(new RejectedException(
                        Reason.TIMED_OUT, notOpen(health.isHealthy() ? "it opened too late" : health.toString()))));
    }

    /** Callers' callbacks may run within, so it holds no lock while it sends. */
    private void release(Group open, @Nullable Throwable failure) {
        while (true) {
            List<Waiting> released;
            synchronized (this) {
                if (waiting.isEmpty()) {
                    group = open;
                    return;
                }
                released = List.copyOf(waiting);
                waiting.clear();
                waitingBytes = 0;
            }
            for (Waiting waiter : released) {
                if (failure != null) waiter.result.completeExceptionally(unwrap(failure));
                else if (!waiter.result.isDone()) waiter.send.accept(open);
            }
        }
    }

    private String notOpen(String why) {
        return "group '" + name + "' is not open yet: " + why;
    }

    private static <T> void forward(
            Function<Group, CompletableFuture<T>> call, Group group, CompletableFuture<T> result) {
        try {
            relay(call.apply(group), result);
        } catch (RuntimeException e) {
            result.completeExceptionally(e);
        }
    }

    static <T> void relay(CompletableFuture<T> from, CompletableFuture<T> to) {
        from.whenComplete((value, failure) -> {
            if (failure == null) to.complete(value);
            else to.completeExceptionally(unwrap(failure));
        });
    }

    private static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException
                ? Objects.requireNonNullElse(failure.getCause(), failure)
                : failure;
    }
}
