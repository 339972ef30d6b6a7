package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;

/**
 * What a member does in one stretch of one term. A change of role drops the object and all that it knew.
 *
 * <pre>
 * Follower --timeout--> PreCandidate --quorum--> Candidate --quorum--> Leader
 * Follower --TimeoutNow--> Candidate --timeout--> PreCandidate
 * any --a leader, a later term, or no quorum--> Follower
 * </pre>
 */
abstract class Role {
    final RaftState state;
    final Transitions transitions;
    final Host<Message> host;
    final RaftLog log;

    Role(RaftState state, Transitions transitions) {
        this.state = state;
        this.transitions = transitions;
        host = state.host;
        log = state.log;
    }

    /** Gets the messages that have no term, and those of the current one. */
    abstract void receive(long from, Message message);

    /** When {@link #wake} is next due. */
    abstract long deadline();

    abstract void wake();

    abstract void reachabilityChanged(long member);

    /** Runs once this is the core's role. */
    void begin() {}

    void flush() {}

    /** Work has arrived, or another member wants an election: a role that has stopped its timer must restart it. */
    void resumeTimer(long cause) {}

    /** The prefix has grown by an entry that the log held. */
    void learned(Value value) {}

    /** The leader of this term, if it is known. */
    long leader() {
        return Host.NOBODY;
    }

    /** Where requests should go, if anywhere. */
    long route() {
        return leader();
    }

    /**
     * Whether there is reason to think that a leader is at work, and so to take no part in elections (section 4.2.3).
     */
    boolean hasLiveLeader() {
        return false;
    }

    /** The index after which other members may still need entries from this one. */
    long neededAfter() {
        return Long.MAX_VALUE;
    }
}
