package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.StallDetector;
import io.hedgerow.internal.consensus.Timer;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.mencius.Message.Accept;
import io.hedgerow.internal.mencius.Message.Accepted;
import io.hedgerow.internal.mencius.Message.Ask;
import io.hedgerow.internal.mencius.Message.Chosen;
import io.hedgerow.internal.mencius.Message.Forward;
import io.hedgerow.internal.mencius.Message.Nack;
import io.hedgerow.internal.mencius.Message.Prepare;
import io.hedgerow.internal.mencius.Message.Promise;
import io.hedgerow.internal.mencius.Message.Read;
import io.hedgerow.internal.mencius.Message.Reserved;
import io.hedgerow.internal.mencius.Message.Skip;
import io.hedgerow.internal.mencius.Message.Suggest;
import io.hedgerow.internal.mencius.Message.Tell;
import io.hedgerow.internal.mencius.Message.Voted;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One voter's part in Mencius. Each slot is an instance of Paxos in which the owner starts out as if it had finished
 * phase 1 at ballot zero. Only the owner may bring a command there, and only one, so a slot ends as that command or as
 * no-op. Every shortcut rests on this.
 *
 * <p>The {@link Owner} suggests and skips, the {@link Acceptor} votes, a {@link Revoker} for each owner settles slots
 * that would hold the others up, and the {@link Learner} learns.
 */
final class MenciusCore implements Core<Message> {
    private final Host<Message> host;
    private final SlotOwners owners;
    private final Electorate<Message> electorate;
    private final Acceptor acceptor;
    private final Learner learner;
    private final Owner owner;
    private final BatchRouter router;
    private final List<Revoker> revokers = new ArrayList<>();
    private final QuorumReads<Message> reads;
    private final Timer timer;
    private final StallDetector stall;
    private final SlowOwners slowOwners;

    /** For each voter, the slot at which it last said that it was stuck. */
    private final long[] askedAbout;

    /** Whether anybody has answered an Ask since the log got stuck. If not, the fault is likely to be here. */
    private boolean answered;

    MenciusCore(SlotOwners owners, Host<Message> host) {
        this.host = host;
        this.owners = owners;
        electorate = new Electorate<>(host, owners.voters());
        Header header = new Header(host, owners);
        acceptor = new Acceptor(host, owners, header);
        learner = new Learner(host, owners);
        owner = new Owner(host, owners, electorate, header, acceptor, learner);
        router = new BatchRouter(host, owners, electorate, owner);
        for (long voter : owners.voters().members())
            revokers.add(new Revoker(host, owners, electorate, header, acceptor, voter));
        reads = new QuorumReads<>(host, electorate, Read::new);
        askedAbout = new long[electorate.size()];
        timer = new Timer(host);
        stall = new StallDetector(host, electorate);
        slowOwners = new SlowOwners(host, owners, electorate);
    }

    @Override
    public void propose(Batch batch) {
        router.add(batch);
    }

    @Override
    public void requestRead(long id) {
        reads.request(id);
    }

    @Override
    public void receive(long from, Message message) {
        if (!electorate.isVoter(from) || !electorate.isVoter(host.self())) return;
        if (message instanceof Suggest suggest) onSuggest(from, suggest);
        else if (message instanceof Voted voted) onVoted(from, voted);
        else if (message instanceof Chosen chosen) onChosen(chosen);
        else if (message instanceof Skip skip) learner.noOp(skip.skipped());
        else if (message instanceof Read read) reads.receive(from, read.poll());
        else if (message instanceof Forward forward) router.onForward(forward);
        else if (message instanceof Reserved reserved) owner.onReserved(reserved.below());
        else if (message instanceof Prepare prepare) onPrepare(prepare);
        else if (message instanceof Promise promise) onPromise(from, promise);
        else if (message instanceof Accept accept) onAccept(accept);
        else if (message instanceof Accepted accepted) onAccepted(from, accepted);
        else if (message instanceof Nack nack)
            onRevoking(nack.promise().ballot(), nack.promise().range());
        else if (message instanceof Ask ask) onAsk(from, ask);
        else if (message instanceof Tell tell) onTell(tell);
    }

    private void onSuggest(long from, Suggest suggest) {
        learner.noOp(suggest.skipped());
        learner.suggested(suggest.slot(), suggest.value());
        owner.answer(from, suggest);
    }

    /** The skips that ride on a vote are taken in even if the vote itself is no longer needed. */
    private void onVoted(long from, Voted voted) {
        learner.noOp(voted.skipped());
        owner.onVote(from, voted.slot());
    }

    private void onChosen(Chosen chosen) {
        for (Range range : chosen.noOps()) onNoOps(range);
        for (long slot : chosen.commands()) learner.chosen(slot);
    }

    private void onNoOps(Range range) {
        learner.noOp(range);
        if (owners.ownerOf(range.from()) == host.self() && range.to() > owner.next()) onOwnSlotsRevoked(range);
    }

    private void onPrepare(Prepare prepare) {
        if (!acceptor.prepare(prepare)) return;
        onRevoking(prepare.ballot(), prepare.range());
        revokerOf(prepare.range()).onPrepare(prepare.ballot(), prepare.range().from());
    }

    private void onPromise(long from, Promise promise) {
        Revocation revocation = revokerOf(promise.page()).running();
        if (revocation != null) revocation.onPromise(from, promise);
    }

    private void onAccept(Accept accept) {
        for (Command command : accept.commands()) learner.suggested(command.slot(), command.value());
        if (acceptor.accept(accept)) onRevoking(accept.ballot(), accept.range());
    }

    private void onAccepted(long from, Accepted accepted) {
        Revocation revocation = revokerOf(accepted.range()).running();
        if (revocation != null) revocation.onAccepted(from, accepted);
    }

    /**
     * Only the revoked owner skips past the range. If every voter did, the log would jump to its end and need the next
     * range revoked at once.
     */
    private void onRevoking(Ballot ballot, Range range) {
        revokerOf(range).onRival(ballot);
        if (owners.ownerOf(range.from()) == host.self()) onOwnSlotsRevoked(range);
    }

    private void onOwnSlotsRevoked(Range range) {
        if (range.to() > owner.next()) {
            host.count("mencius.left_revoked_block");
            router.onRevoked();
        }
        owner.abandon(range);
    }

    private Revoker revokerOf(Range range) {
        return revokers.get(electorate.indexOf(owners.ownerOf(range.from())));
    }

    private void onAsk(long from, Ask ask) {
        learner.await(ask.through());
        owner.skipThrough(ask.through());
        owner.sendSkips(from);
        int asker = electorate.indexOf(from);
        host.send(from, learner.tell(ask.from(), askedAbout[asker] == ask.from()));
        askedAbout[asker] = ask.from();
    }

    private void onTell(Tell tell) {
        answered = true;
        for (Range range : tell.noOps()) onNoOps(range);
        for (Command command : tell.commands()) learner.chosen(command.slot(), command.value());
        if (tell.prefix() >= learner.frontier()) {
            // This member is behind, which is no reason to suspect anybody.
            stall.clear();
            slowOwners.excuse();
            host.catchUp();
        }
    }

    @Override
    public void learned(long slot, Value value) {
        if (slot >= learner.frontier()) slowOwners.excuse();
        learner.learned(slot);
        if (electorate.isVoter(host.self())) router.learned(slot, value);
    }

    @Override
    public void wake() {
        timer.fired();
    }

    @Override
    public void flush() {
        if (!electorate.isVoter(host.self())) return;
        long due = reads.flush();
        learner.await(reads.awaitedSlot());
        owner.skipThrough(learner.horizon());
        due = Math.min(due, router.flush());
        due = Math.min(due, owner.flush());
        learner.advance();
        if (host.commitsOutOfOrder()) learner.lookAhead(owner.durableBelow());
        due = Math.min(due, watch());
        for (Revoker revoker : revokers) due = Math.min(due, revoker.flush(slotsToRevoke(revoker.owner())));
        timer.wakeBy(due);
    }

    /** While the log is stuck, repeats what may have been lost and asks the others what they know. */
    private long watch() {
        slowOwners.observe(learner.blockingSlot());
        if (!learner.isWaiting()) {
            stall.clear();
        } else if (stall.isOverdue(learner.frontier())) {
            host.count("mencius.stuck");
            for (long other : electorate.others()) {
                if (host.reachable(other)) exchangeWith(other, stall.isResendDue(owner.openBytes()));
            }
        }
        if (stall.overdueIntervals() == 0) answered = false;
        return stall.deadline();
    }

    private void exchangeWith(long voter, boolean resend) {
        if (resend) owner.resendTo(voter);
        if (learner.isWaiting()) host.send(voter, new Ask(learner.frontier(), learner.horizon()));
    }

    /**
     * An owner that is unreachable or slow is revoked a block ahead of need. Any other is revoked when the log has
     * stood at its slot for a timeout, suspected or not: its slots may have been promised to a revoker that died.
     */
    private @Nullable Range slotsToRevoke(long voter) {
        if (!learner.isWaiting()) return null;
        boolean blocks =
                stall.hasTimedOut() && owners.ownerOf(learner.frontier()) == voter && (answered || needsNobody());
        if (voter == host.self()) {
            long end = blocks ? owner.next() : owner.abandonedBelow();
            if (end <= learner.frontier()) return null;
            long from = learner.firstUnsettled(voter);
            return from < end ? new Range(from, end) : null;
        }
        boolean suspected = !host.reachable(voter) || slowOwners.isSlow(voter) || isOutsideGrant(voter);
        // A voter on probation is as likely to be the one at fault.
        if (!blocks && (!suspected || router.isOnProbation())) return null;
        long from = learner.firstUnsettled(voter);
        if (from >= learner.horizon() + Revoker.LEAD_SLOTS) return null;
        return new Range(from, owners.slotFrom(voter, learner.horizon() + 2 * Revoker.LEAD_SLOTS));
    }

    /** Whether this voter is a quorum by itself, so that the silence of all others does not put the fault here. */
    private boolean needsNobody() {
        return electorate.quorums().isQuorum(voter -> voter == host.self());
    }

    /** Such a voter could not vote when the grant was asked for, and the epoch ends once it can. */
    private boolean isOutsideGrant(long voter) {
        List<Long> half = host.grantedHalf();
        return half.contains(host.self()) && !half.contains(voter);
    }

    @Override
    public void reachabilityChanged(long member) {
        if (!electorate.isVoter(member) || !electorate.isVoter(host.self()) || !host.reachable(member)) return;
        owner.sendSkips(member);
        exchangeWith(member, true);
        router.onReachable(member);
    }

    @Override
    public long leader() {
        return owners.steward(host.preferredLeader());
    }

    @Override
    public void transferLeadership(long target) {
        if (electorate.isVoter(target) && owner.hasRoom()) owner.suggest(SlotOwners.nomination(target));
    }
}
