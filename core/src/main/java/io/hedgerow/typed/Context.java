package io.hedgerow.typed;

import io.hedgerow.api.ApplyContext;
import java.time.Duration;
import java.time.Instant;

/**
 * An {@link ApplyContext} that takes records. It is valid only while its command is being applied.
 *
 * @param <S> the state
 */
public final class Context<S> {
    private final ApplyContext context;
    private final Messages messages;

    Context(ApplyContext context, Messages messages) {
        this.context = context;
        this.messages = messages;
    }

    /** As {@link ApplyContext#position}. */
    public long position() {
        return context.position();
    }

    /** As {@link ApplyContext#time}. */
    public Instant time() {
        return context.time();
    }

    /** As {@link ApplyContext#version}. */
    public int version() {
        return context.version();
    }

    /** As {@link ApplyContext#schedule}. */
    public void schedule(String id, Instant at, Command<S, ?> command) {
        context.schedule(id, at, encode(command));
    }

    /** Sets a timer for this long after the command's {@link #time}. */
    public void schedule(String id, Duration delay, Command<S, ?> command) {
        schedule(id, time().plus(delay), command);
    }

    /** As {@link ApplyContext#cancel}. */
    public void cancel(String id) {
        context.cancel(id);
    }

    /** As {@link ApplyContext#publish}. */
    public void publish(Event<S> event) {
        context.publish(encode(event));
    }

    /** Members that lack the kind cannot be doing the same, so going on would make replicas differ. */
    private byte[] encode(Object record) {
        Kinds.Kind kind = messages.kinds().of(record);
        if (kind.since() <= version()) return messages.encode(record);
        throw new IllegalStateException(kind.name() + " is of version " + kind.since() + ", but the group is at "
                + version() + "; check context.version() before using it");
    }
}
