package io.hedgerow.internal.paxos;

import io.hedgerow.internal.consensus.Backlog;
import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.StallDetector;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Vote;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.paxos.Message.Accept;
import io.hedgerow.internal.paxos.Message.Accepted;
import io.hedgerow.internal.paxos.Message.Chosen;
import io.hedgerow.internal.quorum.Tally;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Phase 2, for as long as a ballot holds. Each slot gets one value under the ballot, however long it takes to be
 * chosen, and slots are chosen in any order.
 */
final class Leader {
    /** How far proposals may run ahead of the prefix. */
    static final int WINDOW_SLOTS = 1024;

    static final long WINDOW_BYTES = 16L * Value.FULL_BYTES;

    /**
     * Every slot that an earlier leader's prefix had passed shows up in phase 1, so holes lie within about one window.
     */
    private static final int MAX_HOLES = 4 * WINDOW_SLOTS;

    private record Proposal(Value value, Tally votes) {}

    private final Host<Message> host;
    private final Electorate<Message> electorate;
    private final Acceptor acceptor;
    private final Backlog backlog;
    private final Ballot ballot;
    private final StallDetector stall;

    /**
     * Slots up to here were decided before this ballot, so this member catches up on them and proposes nothing there.
     */
    private final long inherited;

    /** The proposals that the prefix has not reached. */
    private final NavigableMap<Long, Proposal> open = new TreeMap<>();

    private long openBytes;
    private long nextSlot;
    private long announced;

    Leader(Host<Message> host, Electorate<Message> electorate, Acceptor acceptor, Backlog backlog, Candidate winner) {
        this.host = host;
        this.electorate = electorate;
        this.acceptor = acceptor;
        this.backlog = backlog;
        ballot = winner.ballot();
        // Without its own promise on disk, a restarted member could use the ballot again for other values.
        if (!winner.hasWon() || ballot.isAbove(acceptor.promised())) {
            throw new InvariantViolation("phase 2 without the promises of phase 1", ballot, acceptor.promised());
        }
        stall = new StallDetector(host, electorate);
        inherited = winner.decidedThrough();
        nextSlot = inherited + 1;
    }

    Ballot ballot() {
        return ballot;
    }

    /**
     * Proposes again whatever earlier ballots may have got chosen, since any other value could overturn a decision.
     * Then proposes a value that records this ballot in the log.
     */
    void start(Collection<Vote> latestVotes) {
        if (inherited > host.prefix()) host.catchUp();
        backlog.rewind();
        long holes = 0;
        for (Vote vote : latestVotes) {
            if (vote.slot() - nextSlot > MAX_HOLES - holes) {
                throw new InvariantViolation("a vote lies beyond any leader's window", vote.slot(), nextSlot);
            }
            holes += vote.slot() - nextSlot;
            while (nextSlot < vote.slot()) fillHole();
            host.count("paxos.vote_adopted");
            backlog.addSent(vote.value());
            propose(vote.value());
        }
        propose(new Value(ballot.toBytes(), backlog.takeUnsent()));
    }

    void onAccepted(long from, Accepted accepted) {
        Proposal proposal = open.get(accepted.slot());
        if (proposal == null || !accepted.ballot().equals(ballot)) return;
        if (proposal.votes().add(from)) host.decided(accepted.slot(), proposal.value());
    }

    /**
     * Follows the prefix, and returns whether the ballot may go on. It may not once a slot has ended otherwise than it
     * proposed: announcing that slot as chosen would make its voters decide the value that lost.
     */
    boolean learned(long slot, Value value) {
        while (!open.isEmpty() && open.firstKey() <= slot) {
            Map.Entry<Long, Proposal> first = open.pollFirstEntry();
            Value proposed = first.getValue().value();
            openBytes -= proposed.sizeBytes();
            if (!proposed.equals(first.getKey() == slot ? value : Value.EMPTY)) return false;
        }
        return slot < nextSlot;
    }

    /**
     * Proposes what has gathered, and returns when to be called next.
     *
     * @param awaitedSlot a slot that somebody waits for: a vote that phase 1 did not hear of can lie beyond the last
     *     one
     */
    long flush(long awaitedSlot) {
        while (hasRoom() && backlog.hasUnsent()) propose(new Value(Value.NO_NOTE, backlog.takeUnsent()));
        while (hasRoom() && nextSlot <= awaitedSlot) fillHole();
        if (announced < host.prefix()) {
            announced = host.prefix();
            electorate.sendToOthers(new Chosen(ballot, announced));
        }
        if (open.isEmpty()) {
            stall.clear();
        } else if (stall.isOverdue(host.prefix()) && stall.isResendDue(openBytes)) {
            host.count("paxos.accept_resent");
            host.catchUp();
            for (long other : electorate.others()) resendTo(other);
        }
        return stall.deadline();
    }

    /** Whether the voter that reported a longer prefix has failed to supply it, so that phase 1 must find it anew. */
    boolean isStranded() {
        return host.prefix() < inherited && stall.hasTimedOut();
    }

    void resendTo(long voter) {
        if (!host.reachable(voter)) return;
        open.forEach((slot, proposal) -> {
            if (!proposal.votes().isQuorum() && !proposal.votes().contains(voter)) {
                host.send(voter, new Accept(ballot, slot, proposal.value(), announced));
            }
        });
    }

    private boolean hasRoom() {
        return nextSlot <= host.prefix() + WINDOW_SLOTS && openBytes < WINDOW_BYTES;
    }

    private void fillHole() {
        host.count("paxos.hole_filled");
        propose(Value.EMPTY);
    }

    private void propose(Value value) {
        if (nextSlot <= host.prefix())
            throw new InvariantViolation("a proposal in a decided slot", nextSlot, host.prefix());
        announced = host.prefix();
        Accept accept = new Accept(ballot, nextSlot++, value, announced);
        open.put(accept.slot(), new Proposal(value, new Tally(electorate.commitQuorums())));
        openBytes += value.sizeBytes();
        electorate.sendToOthers(accept);
        acceptor.accept(accept);
    }
}
