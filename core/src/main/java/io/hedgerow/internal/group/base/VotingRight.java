package io.hedgerow.internal.group.base;

import io.hedgerow.internal.history.History;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.storage.GroupLog;

/**
 * Keeps a replica from voting while it may have forgotten a vote. A second vote that contradicted the first could let two
 * values be decided for one slot. A replica may have forgotten one if its log is damaged, or if its member is
 * {@linkplain Trust doubted}. It belongs to the loop.
 */
public final class VotingRight {
    private final History history;
    private final GroupLog log;
    private final Role role;
    private final Replay replay;
    private final Trust trust;
    private long clearedDoubt = Trust.NO_DOUBT;

    public VotingRight(History history, GroupLog log, Role role, Replay replay, Trust trust) {
        this.history = history;
        this.log = log;
        this.role = role;
        this.replay = replay;
        this.trust = trust;
    }

    /** Whether a core may run. Votes up to the log's reach are gone, so the prefix must first be back there. */
    public boolean mayVote() {
        return replay.isDone()
                && !trust.awaitsRecalls()
                && !mayHaveForgotten()
                && log.votes.epoch() <= history.configuration().epoch()
                && role.isAdmitted();
    }

    public boolean mayHaveForgotten() {
        return isDoubted() || log.lostVotesBeyond(history.prefix());
    }

    /** Whether the member is doubted, and this group has yet to deal with that. */
    public boolean isDoubted() {
        return trust.doubt() != Trust.NO_DOUBT && trust.doubt() != clearedDoubt;
    }

    public void clear(long doubt) {
        clearedDoubt = doubt;
    }

    /** Whether another member says that it is doubted. */
    public boolean doubts(long member) {
        return trust.doubts(member);
    }
}
