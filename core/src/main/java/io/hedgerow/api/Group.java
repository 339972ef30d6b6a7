package io.hedgerow.api;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One member's handle on a replicated state machine. It is thread-safe, no method blocks, and any member takes any
 * call.
 *
 * <p>Every future ends by the node's call timeout: normally, with a {@link RejectedException}, or with an {@link
 * OutcomeUnknownException}. Futures complete on a callback thread; blocking there delays other callbacks briefly, and
 * never the state machines. While 255 callbacks are blocked, a further one that waits for a future gets a {@link
 * java.util.concurrent.RejectedExecutionException} instead.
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
     * directly, with their own synchronization.
     */
    CompletableFuture<Long> barrier(Consistency consistency);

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
     * The way on for replicas that differ: each one that differs from this member's discards its state and copies that
     * one. Completes once the choice is saved; the copying follows. Rejected unless the call is made on the member that
     * it names, some replica differs from it, and no majority agrees on another state.
     */
    CompletableFuture<Void> adoptStateOf(String member);

    /** This member's view of the group. It needs no other member. */
    CompletableFuture<GroupStatus> status();
}
