package io.hedgerow.internal.future;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A future that refuses to be waited for inside a state machine, as do those that are chained to it. Such a wait holds up
 * the very thread that must answer the call, so it could end only in a timeout that blames the other members.
 */
public class CallFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private static final ThreadLocal<boolean[]> IN_STATE_MACHINE = ThreadLocal.withInitial(() -> new boolean[1]);

    /** Says whether the calling thread is in a state machine's code from now on. */
    public static void inStateMachine(boolean inside) {
        IN_STATE_MACHINE.get()[0] = inside;
    }

    @Override
    public T join() {
        if (!isDone()) checkMayWait();
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        if (!isDone()) checkMayWait();
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (!isDone()) checkMayWait();
        return super.get(timeout, unit);
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new CallFuture<>();
    }

    protected void checkMayWait() {
        if (!IN_STATE_MACHINE.get()[0]) return;
        throw new IllegalStateException("a state machine must not wait for one of Hedgerow's futures: its thread is the"
                + " one that applies commands, and the answer could differ between replicas. For a further command use"
                + " context.schedule; to act outside, use context.publish and a subscriber");
    }
}
