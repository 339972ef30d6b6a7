package io.hedgerow.internal.paxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.StallDetector;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Vote;
import io.hedgerow.internal.paxos.Message.Prepare;
import io.hedgerow.internal.paxos.Message.Promise;
import io.hedgerow.internal.quorum.Tally;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Phase 1 under one ballot: gathers a quorum's promises, and the latest vote in each slot.
 *
 * <p>The candidate's own promise comes last, once the others' would make a quorum with it. One that is turned down
 * has then promised nothing, and goes on voting for the leader. Phase 2 always waits for that promise to be durable, so
 * a ballot under which anything was proposed is never used again after a restart.
 */
final class Candidate {
    private final Host<Message> host;
    private final Electorate<Message> electorate;
    private final Acceptor acceptor;
    private final Ballot ballot;
    private final boolean invited;
    private final Tally promises;
    private final StallDetector stall;
    private final NavigableMap<Long, Vote> latestVotes = new TreeMap<>();

    /** For each voter, the first slot that it has yet to report on. */
    private final long[] nextPage;

    private long decidedThrough;
    private long pages;

    Candidate(Host<Message> host, Electorate<Message> electorate, Acceptor acceptor, Ballot ballot, boolean invited) {
        this.host = host;
        this.electorate = electorate;
        this.acceptor = acceptor;
        this.ballot = ballot;
        this.invited = invited;
        promises = electorate.newTally();
        stall = new StallDetector(host, electorate);
        nextPage = new long[electorate.size()];
        Arrays.fill(nextPage, host.prefix() + 1);
    }

    Ballot ballot() {
        return ballot;
    }

    void start() {
        for (long other : electorate.others()) ask(other);
        if (promises.lacksOnly(host.self())) ask(host.self());
    }

    void onPromise(long from, Promise promise) {
        int voter = electorate.indexOf(from);
        if (!promise.ballot().equals(ballot) || promise.from() != nextPage[voter] || promises.contains(from)) return;
        pages++;
        decidedThrough = Math.max(decidedThrough, promise.prefix());
        for (Vote vote : promise.votes()) {
            latestVotes.merge(vote.slot(), vote, Vote::later);
            nextPage[voter] = vote.slot() + 1;
        }
        if (promise.more()) {
            host.count("paxos.promise_paged");
            ask(from);
        } else {
            promises.add(from);
            if (promises.lacksOnly(host.self())) ask(host.self());
        }
    }

    boolean hasWon() {
        return promises.isQuorum() && promises.contains(host.self());
    }

    /** The highest prefix reported. Its votes are gone, so nothing may be proposed there. */
    long decidedThrough() {
        return Math.max(decidedThrough, host.prefix());
    }

    /** What must be proposed after {@link #decidedThrough}, by slot. Any value is safe in the other slots. */
    NavigableMap<Long, Vote> latestVotes() {
        return latestVotes.tailMap(decidedThrough(), false);
    }

    /**
     * Asks again those that are silent, and returns when to be called next. Each copy draws a page of votes, so the repeats
     * back off as those of a large message do.
     */
    long flush() {
        if (stall.isOverdue(pages) && stall.isResendDue(Value.FULL_BYTES / 2)) {
            for (long other : electorate.others()) ask(other);
        }
        return stall.deadline();
    }

    void ask(long voter) {
        if (promises.contains(voter)) return;
        Prepare prepare = new Prepare(ballot, nextPage[electorate.indexOf(voter)], invited);
        if (voter == host.self()) acceptor.prepare(prepare);
        else host.send(voter, prepare);
    }
}
