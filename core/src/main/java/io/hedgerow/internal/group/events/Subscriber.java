package io.hedgerow.internal.group.events;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Published;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Subscription;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.future.Futures;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches one page of events after another, and gives them to a user's listener. It asks for a page only when the listener
 * has had the last, on a callback thread.
 */
public final class Subscriber implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(Subscriber.class);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Group group;
    private final Function<EventCursor, CompletableFuture<EventPage>> pages;
    private final Consumer<Published<byte[]>> listener;
    private final Loop loop;
    private final Executor callbacks;
    private final CompletableFuture<Void> ended;
    private volatile CompletableFuture<EventPage> awaited = new CompletableFuture<>();

    /** {@code pages} gives the page at a cursor, and waits for one rather than give empty ones without a pause. */
    public Subscriber(
            Group group,
            Function<EventCursor, CompletableFuture<EventPage>> pages,
            Consumer<Published<byte[]>> listener,
            Loop loop,
            Executor callbacks) {
        this.group = group;
        this.pages = pages;
        this.listener = Objects.requireNonNull(listener);
        this.loop = loop;
        this.callbacks = callbacks;
        ended = loop.newFuture();
    }

    public Subscription start(long fromPosition) {
        fetch(EventCursor.startingAt(fromPosition));
        if (fromPosition > 1) requireReached(fromPosition - 1);
        return this;
    }

    /** {@code cluster} and {@code groupId} name the history that the pages come from. */
    public Subscription resume(Bookmark saved, long cluster, long groupId) {
        if (saved.cluster() != cluster) {
            refuse("the bookmark is from another cluster, such as the one whose backup this was restored from");
        } else if (saved.group() != groupId) {
            refuse("the bookmark is from another group, such as a deleted one of the same name");
        } else {
            fetch(saved.next());
        }
        return this;
    }

    @Override
    public CompletableFuture<Void> ended() {
        return Futures.map(ended, Function.identity());
    }

    @Override
    public void close() {
        ended.complete(null);
        awaited.cancel(false);
    }

    /** A position that the group has yet to reach was seen in another history, and waiting for it would skip events. */
    private void requireReached(long position) {
        group.barrier(Consistency.LINEARIZABLE)
                .whenCompleteAsync((reached, failure) -> judge(position, reached, failure), callbacks);
    }

    private void judge(long position, @Nullable Long reached, @Nullable Throwable failure) {
        if (ended.isDone()) return;
        if (reached != null && reached < position) {
            refuse("the group has only reached position " + reached + ", so position " + position
                    + " is from another history, such as that before a restore");
        } else if (failure != null) {
            // A failure that lasts ends the pages too, and with them the subscription.
            loop.execute(() -> loop.schedule(RETRY_NANOS, () -> requireReached(position)));
        }
    }

    private void refuse(String why) {
        fail(new RejectedException(
                RejectedException.Reason.NOT_FOUND, why + "; read the state again and subscribe after its position"));
        awaited.cancel(false);
    }

    private void fetch(EventCursor from) {
        CompletableFuture<EventPage> page = pages.apply(from);
        awaited = page;
        if (ended.isDone()) page.cancel(false);
        page.whenCompleteAsync(this::deliver, callbacks).whenComplete((delivered, failure) -> {
            if (failure != null && !page.isCompletedExceptionally()) fail(Futures.unwrap(failure));
        });
    }

    private void deliver(EventPage page, @Nullable Throwable failure) {
        if (failure != null) {
            fail(Futures.unwrap(failure));
            return;
        }
        for (Published<byte[]> event : page.events()) {
            if (ended.isDone()) return;
            listener.accept(event);
        }
        if (!ended.isDone()) fetch(page.next());
    }

    private void fail(Throwable cause) {
        if (!ended.completeExceptionally(cause)) return;
        if (!(cause instanceof RejectedException refusal)) {
            LOG.error("A subscription to group '{}' has ended", group.name(), cause);
        } else if (refusal.reason() != RejectedException.Reason.STOPPED) {
            LOG.warn("A subscription to group '{}' has ended: {}", group.name(), cause.getMessage());
        }
    }
}
