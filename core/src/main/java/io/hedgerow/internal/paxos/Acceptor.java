package io.hedgerow.internal.paxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Vote;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.paxos.Message.Accept;
import io.hedgerow.internal.paxos.Message.Accepted;
import io.hedgerow.internal.paxos.Message.Prepare;
import io.hedgerow.internal.paxos.Message.Promise;
import io.hedgerow.internal.wire.Decoder;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Promises and votes: all that Multi-Paxos keeps on disk. One promise, in the header, covers every slot. It never
 * falls, and no vote is above it. No answer leaves before what it reports is durable: a promise or a vote that was lost
 * in a crash could let two values be chosen in one slot.
 */
final class Acceptor {
    private final Host<Message> host;
    private Ballot promised;

    Acceptor(Host<Message> host) {
        this.host = host;
        byte[] header = host.header();
        promised = header.length == 0 ? Ballot.ZERO : Ballot.read(new Decoder(header));
    }

    Ballot promised() {
        return promised;
    }

    /** Answers with a page of votes, or returns false if a higher ballot has been promised. */
    boolean prepare(Prepare prepare) {
        if (!promise(prepare.ballot())) return false;
        List<Vote> votes = new ArrayList<>();
        Iterator<Map.Entry<Long, SlotState>> stored =
                host.slots().tailMap(prepare.from(), true).entrySet().iterator();
        long bytes = 0;
        while (bytes < host.tuning().pageBytes() && stored.hasNext()) {
            Map.Entry<Long, SlotState> entry = stored.next();
            Vote vote = Vote.of(entry.getKey(), entry.getValue());
            votes.add(vote);
            bytes += vote.value().sizeBytes();
        }
        host.sendWhenDurable(
                promised.member(), new Promise(promised, prepare.from(), host.prefix(), votes, stored.hasNext()));
        return true;
    }

    /** Votes, or returns false if a higher ballot has been promised. */
    boolean accept(Accept accept) {
        if (!promise(accept.ballot())) return false;
        long slot = accept.slot();
        if (slot <= host.prefix()) {
            host.offerCatchUp(promised.member());
            return true;
        }
        SlotState earlier = host.slots().get(slot);
        if (earlier != null) checkAgainst(Vote.of(slot, earlier), accept);
        if (earlier == null || !Ballot.of(earlier).equals(promised)) host.store(slot, promised.vote(accept.value()));
        host.sendWhenDurable(promised.member(), new Accepted(promised, slot));
        return true;
    }

    /** A vote above the promise shows that a promise was forgotten, and replacing that vote could undo a decision. */
    private void checkAgainst(Vote earlier, Accept accept) {
        if (earlier.ballot().isAbove(promised))
            throw new InvariantViolation("the promise went back", earlier, promised);
        if (earlier.ballot().equals(promised)) earlier.requireSameValue(accept.value());
    }

    private boolean promise(Ballot ballot) {
        if (ballot.isAbove(promised)) {
            promised = ballot;
            host.storeHeader(ballot.toBytes());
        }
        return ballot.equals(promised);
    }
}
