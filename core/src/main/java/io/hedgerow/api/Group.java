package io.hedgerow.api;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One member's handle on a replicated state machine. It is thread-safe, no method blocks, and any member takes any
 * call.
 *
 * <p>Every future ends by the node's call timeout: normally, with a {@link RejectedException}, or with an {@link
 * OutcomeUnknownException}. Futures complete on a callback thread; blocking there delays other callbacks briefly, and
 * never the state machines. While 255 callbacks are blocked, a further one that waits for a future gets a {@link
 * java.util.concurrent.RejectedExecutionException} instead.
 *
 * <p>A handle on a {@linkplain GroupOptions#withReplicas placed group} stays valid wherever the group moves. While this
 * member has no working replica, another member's answers, and "this member" below means that one.
 */
public interface Group {
    String name();

    /**
     * Replicates a command and applies it, at most once. Commands submitted on one node apply in the order of their
     * submission. The future completes when a majority has synced the command and this member has applied it.
     *
     * @param command copied before this returns
     */
    CompletableFuture<Result> submit(byte[] command);

    /** Submits a command that applies only if the conditions hold. */
    CompletableFuture<Result> submit(byte[] command, SubmitOptions options);

    /**
     * Submits a command that is safe to repeat for five minutes, even after an {@link OutcomeUnknownException}.
     *
     * @see SubmitOptions#withKey
     */
    default CompletableFuture<Result> submitOnce(String idempotencyKey, byte[] command) {
        return submit(command, SubmitOptions.NONE.withKey(idempotencyKey));
    }

    /** Asks the state machine a {@linkplain Consistency#LINEARIZABLE linearizable} query. */
    default CompletableFuture<Result> query(byte[] query) {
        return query(query, Consistency.LINEARIZABLE);
    }

    /**
     * Asks this member's state machine, once it is as fresh as demanded.
     *
     * @param query copied before this returns
     */
    CompletableFuture<Result> query(byte[] query, Consistency consistency);

    /**
     * Waits as a query would, and gives the position reached. It is for applications that read their state machine
     * directly, with their own synchronization. If this member has a replica, it is always that one which waits.
     */
    CompletableFuture<Long> barrier(Consistency consistency);

    /**
     * Gives the listener each event that this handle's machine {@linkplain ApplyContext#publish publishes} at this position
     * or later: once, in order, and one at a time on a callback thread. Members keep only their latest events, so a
     * listener that is too slow, or begins too far back, has its subscription {@linkplain Subscription#ended ended}. It
     * never misses an event and goes on.
     *
     * @param fromPosition to follow a state, one more than the position of the query that read it. One beyond the group's
     *     next ends the subscription. To go on after a restart, save a {@linkplain #resume bookmark} and not a position.
     */
    Subscription subscribe(long fromPosition, Consumer<Published<byte[]>> listener);

    /**
     * Subscribes from a saved place, on any member or client. The subscription ends with {@code NOT_FOUND} if that place is
     * in another history: if the cluster has since been restored from a backup, or the group deleted and created again.
     *
     * @throws IllegalArgumentException if the text is not a bookmark
     */
    Subscription resume(String bookmark, Consumer<Published<byte[]>> listener);

    /** A short text to save, with which to {@link #resume} just after an event that this handle gave. */
    String bookmarkAfter(Published<?> event);

    /** The same for the place after a state, given the position of the query on this handle that read it. */
    String bookmarkAfter(long position);

    /** The {@linkplain StateMachine#version version} of this handle's machine that the group has agreed on. */
    CompletableFuture<Integer> version();

    /**
     * A handle whose commands and queries go to another of the group's state machines. The first is the default.
     *
     * @throws IllegalArgumentException if the group has no such machine
     */
    Group machine(String name);

    /**
     * The group's master lease.
     *
     * @throws IllegalStateException if the group was created without one
     */
    Master master();

    /** Saves a snapshot on this member now, and gives its position. */
    CompletableFuture<Long> snapshot();

    /**
     * Reads commands from this member's log, in order: at most {@code limit}, and fewer if they pass a few megabytes.
     * Rejected if {@code position} is below {@link GroupStatus#firstKeptPosition}.
     */
    CompletableFuture<List<LoggedCommand>> readLog(long position, int limit);

    /** Changes the protocol while the group serves. No command fails because of it. */
    CompletableFuture<Void> switchProtocol(Protocol protocol);

    /** Makes the named voter the leader and master of choice, and completes once it leads. The protocol may move on again later. */
    CompletableFuture<Void> transferLeadership(String member);

    /**
     * Makes this zone the group's {@linkplain GroupOptions#withHome home}, while the group serves. Completes once it has
     * its voters there. From then on, losing that zone stops the group, and losing the zone's disks loses the commands
     * that no member elsewhere had received.
     */
    CompletableFuture<Void> moveHome(String zone);

    /** Spreads the group's voters over all zones again. It does nothing to a group without a home. */
    CompletableFuture<Void> clearHome();

    /**
     * The way on for replicas that differ: each one that differs from this member's discards its state and copies that
     * one. Completes once the choice is saved; the copying follows. Rejected unless the call is made on the member that
     * it names, that has a replica, some replica differs from it, and no majority agrees on another state.
     */
    CompletableFuture<Void> adoptStateOf(String member);

    /** This member's view of the group. It needs no other member, if this one has a replica. */
    CompletableFuture<GroupStatus> status();
}
