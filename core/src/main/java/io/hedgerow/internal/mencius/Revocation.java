package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.StallDetector;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Vote;
import io.hedgerow.internal.mencius.Message.Accept;
import io.hedgerow.internal.mencius.Message.Accepted;
import io.hedgerow.internal.mencius.Message.Chosen;
import io.hedgerow.internal.mencius.Message.Prepare;
import io.hedgerow.internal.mencius.Message.Promise;
import io.hedgerow.internal.quorum.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Both phases of Paxos, under one ballot, for a range of one owner's slots. Each slot ends as no-op, unless the latest
 * vote that a quorum reports there is for the owner's command.
 */
final class Revocation {
    /** A part of the range that fits in one Accept. */
    private static final class Proposal {
        final Accept accept;
        final Tally votes;

        /**
         * The longest prefix among its voters. One of them cast no vote up to there, so those slots must not be
         * announced as chosen.
         */
        long unvotedThrough;

        Proposal(Accept accept, Tally votes) {
            this.accept = accept;
            this.votes = votes;
        }
    }

    private final Host<Message> host;
    private final SlotOwners owners;
    private final Electorate<Message> electorate;
    private final Ballot ballot;
    private final Range range;
    private final Tally promises;
    private final StallDetector stall;

    /** For each voter, the first slot that it has yet to report on. */
    private final long[] nextPage;

    private final NavigableMap<Long, Vote> commandVotes = new TreeMap<>();
    private final List<BallotRange> noOpVotes = new ArrayList<>();
    private final NavigableMap<Long, Proposal> proposals = new TreeMap<>();
    private long decidedThrough;
    private long pages;

    Revocation(Host<Message> host, SlotOwners owners, Electorate<Message> electorate, Ballot ballot, Range range) {
        this.host = host;
        this.owners = owners;
        this.electorate = electorate;
        this.ballot = ballot;
        this.range = range;
        promises = electorate.newTally();
        stall = new StallDetector(host, electorate);
        nextPage = new long[electorate.size()];
        Arrays.fill(nextPage, range.from());
    }

    /** This member promises first, and durably, so that it cannot make the ballot again after a restart. */
    void start(Acceptor acceptor) {
        acceptor.prepare(new Prepare(ballot, range));
        for (long other : electorate.others()) ask(other);
    }

    void onPromise(long from, Promise promise) {
        int voter = electorate.indexOf(from);
        if (!promise.ballot().equals(ballot) || promise.page().from() != nextPage[voter] || promises.isQuorum()) {
            return;
        }
        pages++;
        nextPage[voter] = promise.page().to();
        decidedThrough = Math.max(decidedThrough, promise.prefix());
        for (Vote vote : promise.commands()) commandVotes.merge(vote.slot(), vote, Vote::later);
        noOpVotes.addAll(promise.noOps());
        if (nextPage[voter] < range.to()) {
            host.count("mencius.promise_paged");
            ask(from);
        } else if (promises.add(from)) {
            proposeAll();
        }
    }

    private void proposeAll() {
        if (decidedThrough > host.prefix()) host.catchUp();
        long from = owners.beyond(range, decidedThrough).from();
        List<Command> commands = new ArrayList<>();
        long bytes = 0;
        for (Vote vote : commandVotes.tailMap(from, true).values()) {
            if (isOutvoted(vote)) continue;
            if (bytes >= host.tuning().pageBytes()) {
                propose(new Range(from, vote.slot()), commands);
                from = vote.slot();
                commands = new ArrayList<>();
                bytes = 0;
            }
            host.count("mencius.command_adopted");
            commands.add(new Command(vote.slot(), vote.value()));
            bytes += vote.value().sizeBytes();
        }
        if (from < range.to()) propose(new Range(from, range.to()), commands);
    }

    private boolean isOutvoted(Vote command) {
        return noOpVotes.stream()
                .anyMatch(noOp ->
                        noOp.range().contains(command.slot()) && noOp.ballot().isAbove(command.ballot()));
    }

    private void propose(Range part, List<Command> commands) {
        Accept accept = new Accept(ballot, part, commands);
        proposals.put(part.from(), new Proposal(accept, electorate.newTally()));
        electorate.sendToOthers(accept);
        host.send(host.self(), accept);
    }

    void onAccepted(long from, Accepted accepted) {
        Proposal proposal = proposals.get(accepted.range().from());
        if (proposal == null || !accepted.ballot().equals(ballot) || proposal.votes.contains(from)) return;
        proposal.unvotedThrough = Math.max(proposal.unvotedThrough, accepted.prefix());
        if (!proposal.votes.add(from)) return;
        proposals.remove(accepted.range().from());
        Range voted = owners.beyond(accepted.range(), proposal.unvotedThrough);
        List<Command> commands = proposal.accept.commands();
        Chosen chosen = new Chosen(
                owners.around(voted, commands),
                commands.stream().map(Command::slot).filter(voted::contains).toList());
        electorate.sendToOthers(chosen);
        host.send(host.self(), chosen);
    }

    boolean isFinished() {
        return promises.isQuorum() && proposals.isEmpty();
    }

    /** Asks again those that are silent, and returns when to be called next. */
    long flush() {
        long progress = promises.isQuorum() ? -proposals.size() : pages;
        // Even a Prepare is costly to repeat, since each copy draws a page of votes.
        long bytes = Value.FULL_BYTES / 2 + (long) Value.FULL_BYTES * Math.max(0, proposals.size() - 1);
        if (stall.isOverdue(progress) && stall.isResendDue(bytes)) {
            for (long voter : owners.voters().members()) resendTo(voter);
        }
        return stall.deadline();
    }

    private void resendTo(long voter) {
        if (!promises.isQuorum() && !promises.contains(voter)) ask(voter);
        for (Proposal proposal : proposals.values()) {
            if (!proposal.votes.contains(voter)) host.send(voter, proposal.accept);
        }
    }

    private void ask(long voter) {
        host.sendWhenDurable(voter, new Prepare(ballot, new Range(nextPage[electorate.indexOf(voter)], range.to())));
    }
}
