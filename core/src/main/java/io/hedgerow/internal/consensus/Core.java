package io.hedgerow.internal.consensus;

import java.util.List;

/**
 * Decides which batches go in which slot, for one epoch on one member. It has no threads, locks, clock, sockets or
 * files: events come in here, one at a time, and effects leave through its {@link Host}, which never calls back from
 * inside a call. The runtime may drop a core at any moment.
 */
public interface Core<M> {
    /**
     * Gets a batch decided at least once, whatever happens to leaders. It may be decided twice or out of order, though
     * that costs time. The batch may be a learner's, and may be proposed again. Called on voters only.
     */
    void propose(Batch batch);

    /** The same for a batch of this member's, with what it conflicts with. See {@link Agreed#ordersOnlyConflicts}. */
    default void propose(Batch batch, Buckets footprint) {
        propose(batch);
    }

    /**
     * Asks for {@link Host#readable} with this id, however long that takes. Ids grow within one core; an answer serves
     * all lower ids too. Called on voters only.
     */
    void requestRead(long id);

    /** A message from any member in this epoch, this one included. Messages are lost, repeated and reordered. */
    void receive(long from, M message);

    /**
     * The prefix has reached {@code slot}, by this core's decision or by catching up, and {@link Agreed} has folded it.
     * Slots since the last call, if any, were empty. Stored state up to here is gone.
     */
    void learned(long slot, Value value);

    /** The time given to {@link Host#wakeAt} has come. */
    void wake();

    /** Ends a burst of events, and follows the start too: the moment to propose and send whatever has gathered. */
    void flush();

    /** {@link Host#reachable} has changed for a member. Messages sent while it was unreachable were lost. */
    void reachabilityChanged(long member);

    /** The member that leads now or, while none does, the one that would propose first. */
    long leader();

    /** The same, but not counting a member that leads only for a moment, to be measured. */
    default long settledLeader() {
        return leader();
    }

    /** Tries once to make a voter the leader. It may be called on any voter. */
    void transferLeadership(long target);

    /**
     * Tries once to change the voters without ending the epoch; {@link Agreed#voters} shows the outcome. New voters are
     * learners already. The change must take effect only if the voters are still {@code from}.
     *
     * @return false if the protocol has no way to, so that the runtime must seal
     */
    default boolean changeVoters(List<Long> from, List<Long> to) {
        return false;
    }
}
