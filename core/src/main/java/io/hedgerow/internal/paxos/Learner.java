package io.hedgerow.internal.paxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Vote;
import java.util.Map;

/**
 * Turns a leader's announcement that slots are chosen into decisions. It carries no values, so they come from this
 * member's own votes.
 */
final class Learner {
    private final Host<Message> host;
    private Ballot ballot = Ballot.ZERO;
    private long chosenThrough;

    Learner(Host<Message> host) {
        this.host = host;
    }

    void chosen(Ballot announcer, long through) {
        if (ballot.isAbove(announcer)) return;
        long known = announcer.equals(ballot) ? Math.max(chosenThrough, host.prefix()) : host.prefix();
        if (through <= known) return;
        ballot = announcer;
        chosenThrough = through;
        long missing = through - known;
        for (Map.Entry<Long, SlotState> entry :
                host.slots().subMap(known, false, through, true).entrySet()) {
            Vote vote = Vote.of(entry.getKey(), entry.getValue());
            // A vote under any other ballot may be for a value that lost.
            if (vote.ballot().equals(announcer)) {
                host.decided(vote.slot(), vote.value());
                missing--;
            }
        }
        if (missing > 0) {
            host.count("paxos.chosen_value_missing");
            host.catchUp();
        }
    }

    /** Takes in a proposal, which the news of its being chosen may have overtaken. */
    void proposed(Ballot proposer, long slot, Value value) {
        if (slot <= chosenThrough && slot > host.prefix() && proposer.equals(ballot)) host.decided(slot, value);
    }
}
