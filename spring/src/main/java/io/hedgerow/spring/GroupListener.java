package io.hedgerow.spring;

import io.hedgerow.api.Published;
import io.hedgerow.typed.Event;

/**
 * A bean that hears a typed group's events while the application runs. Its methods are called one at a time. Every process
 * hears every event.
 *
 * @param <E> a record, or an interface that several implement
 */
@FunctionalInterface
public interface GroupListener<E extends Event<?>> {
    /** Takes the next event. Hand long work to another thread. What it throws is logged, and the next event follows. */
    void onEvent(Published<E> published);

    /**
     * Called before the first event, and again whenever the listener has fallen so far behind that events were lost. Read
     * the state here, if what came before matters. If it throws, it is called again a second later.
     *
     * @param position the events that follow are all those after it
     */
    default void catchUp(long position) {}

    /** The group's name. It is needed only if several groups have the state that the event belongs to. */
    default String group() {
        return "";
    }
}
