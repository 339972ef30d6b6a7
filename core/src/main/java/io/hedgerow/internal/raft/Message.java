package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Batch;
import java.util.List;

/** Everything that Raft's members say to each other. */
sealed interface Message {
    /** A message whose term raises the receiver's, and which means nothing in a later term. */
    sealed interface Termed extends Message {
        long term();
    }

    /** Only the leader of its term sends it. */
    sealed interface FromLeader extends Termed {}

    /** Work for whoever leads, in any term. */
    sealed interface Request extends Message {}

    // Replication.

    /** AppendEntries. With no entries it is a probe. */
    record Append(long term, EntryId previous, List<Entry> entries, long commit) implements FromLeader {}

    /** The sender durably holds the leader's log up to the index. */
    record Accepted(long term, long index) implements Termed {}

    /**
     * The sender lacks the previous entry of an append.
     *
     * @param hint the last entry of its own that may be in the leader's log
     */
    record Rejected(long term, long previousIndex, EntryId hint) implements Termed {}

    /**
     * Asserts leadership and spreads the commit index.
     *
     * @param round echoed in the reply; {@link #NO_REPLY} if none is wanted
     * @param idle whether the leader would like to stop sending these
     */
    record Heartbeat(long term, long round, EntryId committed, boolean idle) implements FromLeader {
        static final long NO_REPLY = 0;
    }

    /** Confirms a round. A sender that is {@code quiet} has stopped its election timer. */
    record HeartbeatReply(long term, long round, boolean quiet) implements Termed {}

    /** The answer to a leader or candidate of an earlier term. */
    record Outdated(long term) implements Termed {}

    // Elections.

    /** Asks whether the receiver would vote, and changes nobody's term (section 9.6). */
    record PreVote(long proposedTerm, EntryId last) implements Message {}

    record PreVoteReply(long proposedTerm, long currentTerm, Verdict verdict) implements Message {}

    enum Verdict {
        GRANTED,
        HAS_LEADER,
        TERM_BEHIND,
        LOG_BEHIND
    }

    /** With {@code transfer}, the leader itself asked for this election, so its followers need not stick to it. */
    record RequestVote(long term, EntryId last, boolean transfer) implements Termed {}

    record Vote(long term) implements Termed {}

    /** Tells the target of a transfer to campaign (section 3.10). */
    record TimeoutNow(long term) implements FromLeader {}

    /** Asks a voter with a better log for what follows the last entry that both may have. */
    record LogRequest(EntryId hint) implements Message {}

    record LogReply(EntryId previous, List<Entry> entries, EntryId last) implements Message {}

    /** Asks a leader, which may be quiet, or a candidate to make itself heard. */
    record Nudge() implements Message {}

    // Work.

    record Forward(List<Batch> batches) implements Request {}

    /** The incarnation keeps a late answer from serving a read of a later core, whose ids start afresh. */
    record ReadRequest(long origin, long incarnation, long id) implements Request {}

    record ReadReply(ReadRequest request, long index) implements Message {}

    record Transfer(long target) implements Request {}

    record ChangeVoters(List<Long> from, List<Long> to) implements Request {}

    /** A request that a follower passes on for a member that cannot reach the leader. It goes no further. */
    record Relayed(Request request) implements Message {}
}
