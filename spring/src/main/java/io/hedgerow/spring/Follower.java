package io.hedgerow.spring;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Published;
import io.hedgerow.api.Subscription;
import io.hedgerow.typed.Event;
import io.hedgerow.typed.TypedGroup;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one listener subscribed, with a thread that waits for each subscription to end and begins the next. */
final class Follower<E extends Event<?>> {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
    private static final long PAUSE_MILLIS = 1000;
    private static final long STOP_MILLIS = 5000;

    private final String name;
    private final TypedGroup<?> group;
    private final Class<E> type;
    private final GroupListener<E> listener;
    private final Thread thread;

    /** Held while the listener has an event, so that stopping can wait for that. */
    private final Lock delivering = new ReentrantLock();

    private volatile boolean stopped;

    Follower(String name, TypedGroup<?> group, Class<E> type, GroupListener<E> listener) {
        this.name = name;
        this.group = group;
        this.type = type;
        this.listener = listener;
        thread = new Thread(this::run, "hedgerow-listener-" + name);
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    /** Waits a while for a call that has begun, since the beans that it uses are about to be destroyed. */
    void stop() {
        stopped = true;
        thread.interrupt();
        try {
            thread.join(STOP_MILLIS);
            if (delivering.tryLock(STOP_MILLIS, TimeUnit.MILLISECONDS)) delivering.unlock();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try {
            while (!stopped) {
                follow();
                Thread.sleep(PAUSE_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void follow() throws InterruptedException {
        long position;
        try {
            position = group.untyped().barrier(Consistency.LINEARIZABLE).get();
        } catch (ExecutionException e) {
            LOG.debug("Listener '{}' waits for its group", name, e);
            return;
        }
        try {
            listener.catchUp(position);
            try (Subscription subscription = group.subscribe(position + 1, type, this::deliver)) {
                subscription.ended().get();
            }
        } catch (ExecutionException | RuntimeException e) {
            if (!stopped) LOG.warn("Listener '{}' may miss events, and will catch up again", name, e);
        }
    }

    private void deliver(Published<E> published) {
        delivering.lock();
        try {
            if (!stopped) listener.onEvent(published);
        } catch (RuntimeException e) {
            LOG.error("Listener '{}' failed on the event at position {}", name, published.position(), e);
        } finally {
            delivering.unlock();
        }
    }
}
