package io.hedgerow.typed;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Published;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.api.SubmitOptions;
import io.hedgerow.api.Subscription;
import io.hedgerow.internal.future.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Group} that takes and gives records. It is thread-safe, no method blocks, and futures end as that group's do.
 * A reply that this code cannot decode fails its future with an {@link IllegalStateException}; its command was applied.
 *
 * @param <S> the state
 */
public final class TypedGroup<S> {
    private final Group group;
    private final Messages messages;

    TypedGroup(Group group, Messages messages) {
        this.group = group;
        this.messages = messages;
    }

    /** The handle under this one, for its status, its master and the like. */
    public Group untyped() {
        return group;
    }

    /** As {@link Group#submit}. A command is rejected while the group is at an earlier version than its {@link Since}. */
    public <R extends @Nullable Object> CompletableFuture<R> submit(Command<S, R> command) {
        return Futures.map(send(command, SubmitOptions.NONE), result -> replyTo(command, result));
    }

    /** As {@link Group#submitOnce}. */
    public <R extends @Nullable Object> CompletableFuture<R> submitOnce(String idempotencyKey, Command<S, R> command) {
        return Futures.map(
                send(command, SubmitOptions.NONE.withKey(idempotencyKey)), result -> replyTo(command, result));
    }

    /** Submits a command under conditions, and also gives its position. */
    public <R extends @Nullable Object> CompletableFuture<Answer<R>> submit(
            Command<S, R> command, SubmitOptions options) {
        return Futures.map(
                send(command, options), result -> new Answer<>(this.<R>replyTo(command, result), result.position()));
    }

    /** Asks a {@linkplain Consistency#LINEARIZABLE linearizable} query. */
    public <R extends @Nullable Object> CompletableFuture<R> query(Query<S, R> query) {
        return Futures.map(group.query(messages.encode(query)), result -> replyTo(query, result));
    }

    /** Asks a query that is as fresh as demanded, and also gives the position of the state that answered. */
    public <R extends @Nullable Object> CompletableFuture<Answer<R>> query(Query<S, R> query, Consistency consistency) {
        return Futures.map(
                group.query(messages.encode(query), consistency),
                result -> new Answer<>(this.<R>replyTo(query, result), result.position()));
    }

    /**
     * As {@link Group#subscribe}, for the events of one type. If that is an interface, an event that this code does not
     * know ends the subscription, since it might be one of those that are wanted.
     */
    public <E> Subscription subscribe(long fromPosition, Class<E> type, Consumer<Published<E>> listener) {
        return group.subscribe(fromPosition, only(type, listener));
    }

    /** As {@link Group#resume}, for the events of one type. */
    public <E> Subscription resume(String bookmark, Class<E> type, Consumer<Published<E>> listener) {
        return group.resume(bookmark, only(type, listener));
    }

    /** As {@link Group#bookmarkAfter(Published)}. */
    public String bookmarkAfter(Published<?> event) {
        return group.bookmarkAfter(event);
    }

    /** As {@link Group#bookmarkAfter(long)}. */
    public String bookmarkAfter(long position) {
        return group.bookmarkAfter(position);
    }

    private <E> Consumer<Published<byte[]>> only(Class<E> type, Consumer<Published<E>> listener) {
        return published -> {
            Kinds.Kind kind = messages.kinds().named(Messages.nameIn(published.event()));
            if (kind == null ? type.isRecord() : !type.isAssignableFrom(kind.type())) return;
            listener.accept(new Published<>(published.position(), published.index(), type.cast(decode(published))));
        };
    }

    private CompletableFuture<Result> send(Command<S, ?> command, SubmitOptions options) {
        int since = messages.kinds().of(command).since();
        return group.submit(
                messages.encode(command), since > options.version() ? options.needingVersion(since) : options);
    }

    private Object decode(Published<byte[]> published) {
        try {
            return messages.decode(published.event());
        } catch (Messages.Unreadable e) {
            throw new IllegalStateException(
                    "the event at position " + published.position() + " is unreadable: " + e.getMessage(), e);
        }
    }

    @SuppressWarnings({"unchecked", "NullAway", "TypeParameterUnusedInFormals"
    }) // it is decoded as the request declares
    private <R extends @Nullable Object> R replyTo(Object request, Result result) {
        if (!Messages.wasUnderstood(result.reply())) {
            throw new RejectedException(
                    Reason.CONFLICT,
                    "group '" + group.name() + "' did not understand a "
                            + request.getClass().getSimpleName() + ": " + whyNotUnderstood(request));
        }
        try {
            return (R) messages.decodeReply(request, result.reply());
        } catch (Messages.Unreadable e) {
            throw new IllegalStateException(
                    "the reply at position " + result.position() + " is unreadable: " + e.getMessage(), e);
        }
    }

    private String whyNotUnderstood(Object command) {
        try {
            messages.decode(messages.encode(command));
            return "this member runs another machine, or a release that lacks it; mark a new kind with @Since";
        } catch (Messages.Unreadable e) {
            return String.valueOf(e.getMessage());
        }
    }
}
