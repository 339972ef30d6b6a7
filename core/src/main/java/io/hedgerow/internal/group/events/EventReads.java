package io.hedgerow.internal.group.events;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.intake.Intake;
import io.hedgerow.internal.group.intake.Queries;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Requests for a page of events. Each waits here until there are any, and then goes the way of a query, so a replica that
 * does not serve gives out none. It belongs to the loop, except that any thread may {@link #read}.
 */
public final class EventReads {
    public static final long FOR_EVER = Host.NEVER;

    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** {@code proceed} runs once the events have reached a position, or at the deadline. */
    private record Waiter(long position, long deadline, CompletableFuture<EventPage> page, Runnable proceed) {}

    private final ReplicaLoop loop;
    private final Intake intake;
    private final LongSupplier latest;

    /** Guarded by this, as is {@link #stopped}. */
    private final List<Waiter> waiters = new ArrayList<>();

    private boolean stopped;
    private volatile long lookAt = Host.NEVER;
    private long seenLatest;

    /** {@code latest} gives the position of the last event. Whoever moves that wakes the replica. */
    public EventReads(ReplicaLoop loop, Intake intake, LongSupplier latest) {
        this.loop = loop;
        this.intake = intake;
        this.latest = latest;
    }

    /** Gives the next page, which is empty if the patience has run out or the member is busy. It may be cancelled. */
    public CompletableFuture<EventPage> read(int machine, EventCursor from, long patienceNanos) {
        CompletableFuture<EventPage> page = new CompletableFuture<>();
        if (from.position() <= latest.getAsLong()) ask(machine, from, page);
        else await(from.position(), patienceNanos, page, () -> ask(machine, from, page));
        return page;
    }

    public void step(long now) {
        long reached = latest.getAsLong();
        if (reached == seenLatest && !loop.isDue(lookAt, now)) return;
        seenLatest = reached;
        release(waiter -> waiter.position <= reached || waiter.deadline <= now || waiter.page.isDone());
        loop.wakeBy(lookAt);
    }

    /** Lets every request go on to the intake, which rejects it with the reason. */
    public void stop() {
        synchronized (this) {
            stopped = true;
        }
        release(waiter -> true);
    }

    private void ask(int machine, EventCursor from, CompletableFuture<EventPage> page) {
        byte[] request = from.write(new Encoder().u8(machine)).toByteArray();
        intake.query(Queries.EVENTS, request, Consistency.STALE).whenComplete((result, failure) -> {
            if (failure == null) page.complete(EventPage.read(new Decoder(result.reply())));
            else if (passes(failure))
                await(Long.MAX_VALUE, PAUSE_NANOS, page, () -> page.complete(EventPage.empty(from)));
            else page.completeExceptionally(failure);
        });
    }

    private static boolean passes(Throwable failure) {
        return failure instanceof RejectedException refusal
                && (refusal.reason() == Reason.OVERLOADED || refusal.reason() == Reason.TIMED_OUT);
    }

    private void await(long position, long patienceNanos, CompletableFuture<EventPage> page, Runnable proceed) {
        long deadline = patienceNanos == FOR_EVER ? Host.NEVER : loop.now() + patienceNanos;
        if (add(new Waiter(position, deadline, page, proceed))) loop.wakeFromOutside();
        else proceed.run();
    }

    private synchronized boolean add(Waiter waiter) {
        if (stopped) return false;
        waiters.add(waiter);
        lookAt = 0;
        return true;
    }

    /** A waiter stays listed until it has gone on, so that an error in between does not lose it. */
    private void release(Predicate<Waiter> ready) {
        List<Waiter> leaving;
        synchronized (this) {
            leaving = waiters.stream().filter(ready).toList();
            lookAt = waiters.stream()
                    .filter(ready.negate())
                    .mapToLong(Waiter::deadline)
                    .min()
                    .orElse(Host.NEVER);
        }
        for (Waiter waiter : leaving) {
            if (!waiter.page.isDone()) waiter.proceed.run();
        }
        Set<Waiter> gone = new HashSet<>(leaving);
        synchronized (this) {
            waiters.removeIf(gone::contains);
        }
    }
}
