package io.hedgerow.api;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;

/**
 * The state that Hedgerow keeps identical on every member.
 *
 * <p>All methods are called by one of the node's apply threads, one call at a time, so the state needs no lock unless
 * other threads read it. That thread serves other groups too: do not block on it for long. Waiting there for one of
 * Hedgerow's futures throws {@link IllegalStateException}.
 *
 * <p>After a restart the node makes a new instance, restores the latest snapshot into it, and applies the commands that
 * followed. Side effects outside the state therefore repeat.
 */
public interface StateMachine {
    /** The {@link #durablePosition} of a machine that keeps no disk of its own. */
    long NO_DISK = -1;

    /**
     * Applies a command. The new state and the reply must depend only on the old state, the command and the context:
     * no clock but the context's, no randomness, no iteration over a hash table. Replicas compare their replies, and one that differs from
     * the majority stops serving.
     *
     * <p>Answer a bad command with a reply that says so. Whatever is thrown halts this replica of the group, since skipping
     * the command could make replicas differ. An {@link OutOfMemoryError} stops the whole node instead.
     *
     * @param command read-only, from its position to its limit, and valid only during this call
     * @param context valid only during this call
     * @return the reply, which the machine must not change afterwards
     */
    byte[] apply(ByteBuffer command, ApplyContext context);

    /**
     * Answers a query without changing the state. Whatever is thrown rejects that query alone.
     *
     * @param query read-only, from its position to its limit, and valid only during this call
     */
    byte[] query(ByteBuffer query);

    /** Returns, quickly, a view of the present state that later commands do not change. */
    Snapshot snapshot();

    /** Replaces the whole state by what a {@link Snapshot} wrote, perhaps on another member. */
    void restore(InputStream in) throws IOException;

    /**
     * Called in place of {@link #restore} for the state with which a cluster is founded from a backup. The old cluster went
     * on after the backup, so a counter that clients see, such as the next id, would repeat numbers that they hold.
     *
     * @param forward gives the value to go on from, for a counter's value in the backup; the same on every replica
     */
    default void restoreFromBackup(InputStream in, LongUnaryOperator forward) throws IOException {
        restore(in);
    }

    /**
     * Tells a new instance which history it will follow, before any other call. A machine that feeds something which
     * outlives it, such as a cache, can so make sure that no other group feeds the same. Throwing halts the replica.
     *
     * @param history as for {@link #durablePosition}
     */
    default void belongTo(long history) {}

    /**
     * For a machine that keeps its own disk: the position of the last command whose effect it has saved. It is asked
     * once, of a new instance. Commands up to that position are not applied again, and older snapshots not restored.
     *
     * @param history the same on every member and at every start, but not for a later group of the same name or in a
     *     cluster founded from a backup. Save it with the state. If another was saved, discard that state and return 0.
     */
    default long durablePosition(long history) {
        return NO_DISK;
    }

    /**
     * The newest version of its behaviour that this code knows, from 1 up. Raise it in a release of your program that adds
     * a command or changes what one does. The group agrees on a version once every member has it, and {@link
     * ApplyContext#version} then shows it. A member whose code is older than that halts its replica. It is asked once, of
     * a new instance.
     *
     * @see SubmitOptions#needingVersion
     */
    default int version() {
        return 1;
    }

    /**
     * For groups that {@linkplain GroupOptions#withOutOfOrderCommit commit out of order}: which commands this one may
     * not pass or be passed by. The answer must depend on the command's bytes alone, since it may be asked of a command
     * long before it is applied, or of one that never is. A wrong answer makes replicas differ.
     *
     * <p>A command that declares anything but {@link Conflicts#ALL} sees no position, on any replica.
     *
     * @param command read-only, from its position to its limit, and valid only during this call
     */
    default Conflicts conflicts(ByteBuffer command) {
        return Conflicts.ALL;
    }

    /**
     * A hash of the state, which replicas compare to find differences that no reply has shown. Equal states must give
     * equal digests, whether they were reached by commands or by {@link #restore}.
     *
     * <p>It is asked after every batch of commands, so keep it up to date rather than compute it: for instance as the
     * sum of a hash of each entry.
     */
    default OptionalLong digest() {
        return OptionalLong.empty();
    }

    /**
     * Replicas' replies and digests are compared only where this number is the same. Change it in a release of your
     * program that words a reply differently or computes the digest in another way. It is asked once, of a new instance.
     */
    default int comparisonVersion() {
        return 0;
    }

    /** Called last, when the replica stops or its group is deleted. */
    default void close() {}
}
