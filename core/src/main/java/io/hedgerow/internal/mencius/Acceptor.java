package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Vote;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.mencius.Message.Accept;
import io.hedgerow.internal.mencius.Message.Accepted;
import io.hedgerow.internal.mencius.Message.Nack;
import io.hedgerow.internal.mencius.Message.Prepare;
import io.hedgerow.internal.mencius.Message.Promise;
import io.hedgerow.internal.mencius.Message.Voted;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A Paxos acceptor for every slot. Votes for commands are stored by slot; promises and votes for no-op by range, in the
 * {@link Header}. Where a slot has both kinds of vote, the higher ballot is the one that stands. No answer leaves
 * before what it reports is durable, because a vote lost in a crash could let a slot end both as its command and as a
 * no-op. No answer says anything about a slot in the prefix, whose votes are gone.
 */
final class Acceptor {
    private final Host<Message> host;
    private final SlotOwners owners;
    private final Header header;

    Acceptor(Host<Message> host, SlotOwners owners, Header header) {
        this.host = host;
        this.owners = owners;
        this.header = header;
    }

    /** Votes for an owner's suggestion unless its slot is being revoked, and returns whether it did. */
    boolean vote(long owner, long slot, Value value, Range ownSkips) {
        if (slot <= host.prefix()) {
            host.offerCatchUp(owner);
            return false;
        }
        BallotRange promise = header.promises.at(slot);
        if (promise != null) {
            host.count("mencius.suggestion_refused");
            host.send(owner, new Nack(promise));
            return false;
        }
        SlotState earlier = host.slots().get(slot);
        if (earlier == null) host.store(slot, Ballot.ZERO.vote(value));
        else Vote.of(slot, earlier).requireSameValue(value);
        host.sendWhenDurable(owner, new Voted(slot, ownSkips));
        return true;
    }

    /** Promises the whole range and reports a page of its votes; returns false if any part is promised higher. */
    boolean prepare(Prepare prepare) {
        Range range = prepare.range();
        if (!promise(prepare.ballot(), range)) return false;
        List<Vote> commands = new ArrayList<>();
        long bytes = 0;
        long pageEnd = range.to();
        for (Map.Entry<Long, SlotState> stored :
                host.slots().subMap(range.from(), range.to()).entrySet()) {
            if (owners.ownerOf(stored.getKey()) != owners.ownerOf(range.from())) continue;
            if (bytes >= host.tuning().pageBytes()) {
                pageEnd = stored.getKey();
                break;
            }
            Vote vote = Vote.of(stored.getKey(), stored.getValue());
            commands.add(vote);
            bytes += vote.value().sizeBytes();
        }
        Range page = new Range(range.from(), pageEnd);
        host.sendWhenDurable(
                prepare.ballot().member(),
                new Promise(prepare.ballot(), page, host.prefix(), commands, header.noOpVotes.overlapping(page)));
        return true;
    }

    /** Votes in the whole range; returns false if any part is promised higher. */
    boolean accept(Accept accept) {
        Ballot ballot = accept.ballot();
        if (!promise(ballot, accept.range())) return false;
        for (Command command : accept.commands()) {
            if (command.slot() > host.prefix()) voteFor(command, ballot);
        }
        for (Range noOps : owners.around(owners.beyond(accept.range(), host.prefix()), accept.commands())) {
            header.noOpVotes.put(noOps, ballot);
        }
        header.store();
        host.sendWhenDurable(ballot.member(), new Accepted(ballot, accept.range(), host.prefix()));
        return true;
    }

    /** A slot can only ever have one command, whatever the ballot, and a vote never gives way to a lower ballot. */
    private void voteFor(Command command, Ballot ballot) {
        SlotState stored = host.slots().get(command.slot());
        if (stored != null) {
            Vote earlier = Vote.of(command.slot(), stored);
            earlier.requireSameValue(command.value());
            if (earlier.ballot().isAbove(ballot))
                throw new InvariantViolation("the promise went back", earlier, ballot);
        }
        host.store(command.slot(), ballot.vote(command.value()));
    }

    private boolean promise(Ballot ballot, Range range) {
        Range undecided = owners.beyond(range, host.prefix());
        List<BallotRange> earlier = header.promises.overlapping(undecided);
        for (BallotRange promise : earlier) {
            if (promise.ballot().isAbove(ballot)) {
                host.send(ballot.member(), new Nack(promise));
                return false;
            }
        }
        header.promises.put(undecided, ballot);
        if (ballot.round() > header.highestRound || !earlier.equals(header.promises.overlapping(undecided))) {
            header.highestRound = Math.max(header.highestRound, ballot.round());
            header.store();
        }
        return true;
    }
}
