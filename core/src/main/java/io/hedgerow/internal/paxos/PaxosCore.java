package io.hedgerow.internal.paxos;

import io.hedgerow.internal.consensus.Backlog;
import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.Timer;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.paxos.Message.Accept;
import io.hedgerow.internal.paxos.Message.Accepted;
import io.hedgerow.internal.paxos.Message.Chosen;
import io.hedgerow.internal.paxos.Message.Forward;
import io.hedgerow.internal.paxos.Message.Nack;
import io.hedgerow.internal.paxos.Message.Prepare;
import io.hedgerow.internal.paxos.Message.Promise;
import io.hedgerow.internal.paxos.Message.Read;
import io.hedgerow.internal.paxos.Message.TakeOver;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One member's part in Multi-Paxos. It is always an {@link Acceptor} and a {@link Learner}; as a proposer it is in one
 * of three roles:
 *
 * <pre>
 * Follower   to Candidate  it has work that nobody takes, or is invited to lead
 * Candidate  to Leader     a quorum has promised
 * either     to Follower   it is refused, or hears of a higher ballot; it then backs off
 * </pre>
 */
final class PaxosCore implements Core<Message> {
    private final Host<Message> host;
    private final LatestLeader latestLeader;
    private final Electorate<Message> electorate;
    private final Backlog backlog = new Backlog();
    private final Acceptor acceptor;
    private final Learner learner;
    private final Follower follower;
    private final PreferredLeaderClaim claim;
    private final QuorumReads<Message> reads;
    private final Timer timer;
    private @Nullable Candidate candidate;
    private @Nullable Leader leader;

    /** Voters whose work this member passes on. They may not hear the leader, so it tells them of decisions. */
    private final Set<Long> relayingFor = new TreeSet<>();

    private long toldRelayedThrough;
    private long awaitedByOthers;
    private long highestRound;

    PaxosCore(LatestLeader latestLeader, Host<Message> host) {
        this.host = host;
        this.latestLeader = latestLeader;
        electorate = new Electorate<>(host, latestLeader.voters());
        acceptor = new Acceptor(host);
        learner = new Learner(host);
        follower = new Follower(host, electorate, backlog, latestLeader.latest());
        claim = new PreferredLeaderClaim(host);
        reads = new QuorumReads<>(host, electorate, Read::new);
        timer = new Timer(host);
    }

    @Override
    public void propose(Batch batch) {
        backlog.add(batch);
    }

    @Override
    public void requestRead(long id) {
        reads.request(id);
    }

    @Override
    public void receive(long from, Message message) {
        if (!electorate.isVoter(from) || !electorate.isVoter(host.self())) return;
        if (message instanceof Accept accept) onAccept(from, accept);
        else if (message instanceof Accepted accepted && leader != null) leader.onAccepted(from, accepted);
        else if (message instanceof Chosen chosen) onChosen(chosen.ballot(), chosen.through());
        else if (message instanceof Forward forward) onForward(from, forward);
        else if (message instanceof Read read) reads.receive(from, read.poll());
        else if (message instanceof Prepare prepare) onPrepare(from, prepare);
        else if (message instanceof Promise promise && candidate != null) onPromise(candidate, from, promise);
        else if (message instanceof Nack nack) onNack(from, nack);
        else if (message instanceof TakeOver) onTakeOver();
    }

    /** An invited Prepare unseats even a working leader, so it is not sent without a chance of winning. */
    private void onTakeOver() {
        if (leader == null && electorate.isQuorumReachable()) prepare(true);
    }

    private void prepare(boolean invited) {
        host.count("paxos.prepare");
        highestRound = 1
                + Math.max(
                        highestRound,
                        Math.max(acceptor.promised().round(), follower.leader().round()));
        candidate = new Candidate(host, electorate, acceptor, new Ballot(highestRound, host.self()), invited);
        candidate.start();
    }

    private void onPrepare(long from, Prepare prepare) {
        boolean isNew = prepare.ballot().isAbove(acceptor.promised());
        if (!prepare.ballot().equals(acceptor.promised()) && isBetterPlacedThan(from, prepare)) {
            host.count("paxos.prepare_declined");
            refuse(from, prepare.ballot(), true);
        } else if (!acceptor.prepare(prepare)) {
            refuse(from, prepare.ballot(), false);
        } else if (isNew) {
            yieldTo(prepare.ballot());
            follower.awaitElection();
        }
    }

    /** Whether writes would suffer if the candidate won: it is far behind, or would unseat a leader that works. */
    private boolean isBetterPlacedThan(long from, Prepare prepare) {
        if (prepare.from() + Leader.WINDOW_SLOTS <= host.prefix()) return true;
        if (prepare.invited() || from == follower.leader().member() || !follower.seesProgress()) return false;
        return leader != null || follower.isInTouchWithLeader();
    }

    private void onPromise(Candidate asking, long from, Promise promise) {
        asking.onPromise(from, promise);
        if (!asking.hasWon()) return;
        host.count("paxos.elected");
        claim.onElected();
        candidate = null;
        follower.follow(asking.ballot());
        leader = new Leader(host, electorate, acceptor, backlog, asking);
        leader.start(asking.latestVotes().values());
    }

    private void onAccept(long from, Accept accept) {
        if (!acceptor.accept(accept)) refuse(from, accept.ballot(), false);
        else if (from != host.self()) claim.onAccepted(accept.chosenThrough());
        learner.proposed(accept.ballot(), accept.slot(), accept.value());
        onChosen(accept.ballot(), accept.chosenThrough());
    }

    private void onChosen(Ballot ballot, long through) {
        follow(ballot);
        learner.chosen(ballot, through);
    }

    private void refuse(long proposer, Ballot ballot, boolean offersRelay) {
        host.send(proposer, new Nack(ballot, acceptor.promised(), follower.leader(), offersRelay));
    }

    /** Even a late Nack ends the ballot: its sender would otherwise refuse every later Accept too. */
    private void onNack(long from, Nack nack) {
        highestRound = Math.max(highestRound, nack.promised().round());
        boolean declined =
                nack.offersRelay() && candidate != null && nack.refused().equals(candidate.ballot());
        if (declined) {
            host.count("paxos.relayed");
            stepDown();
            follower.sendVia(from);
        }
        yieldTo(nack.promised());
        if (host.reachable(nack.leader().member())) follow(nack.leader());
    }

    private void onForward(long from, Forward forward) {
        follower.onForward(from, forward.leader());
        follow(forward.leader());
        for (Batch batch : forward.batches()) backlog.add(batch);
        if (forward.awaitedSlot() > 0) host.offerCatchUp(from);
        awaitedByOthers = Math.max(awaitedByOthers, forward.awaitedSlot());
        if (leader == null) relayingFor.add(from);
    }

    private void follow(Ballot established) {
        if (follower.follow(established)) yieldTo(established);
    }

    private void yieldTo(Ballot rival) {
        Ballot own = leader != null ? leader.ballot() : candidate != null ? candidate.ballot() : rival;
        if (!rival.isAbove(own)) return;
        host.count("paxos.conflict");
        stepDown();
    }

    private void stepDown() {
        candidate = null;
        leader = null;
        backlog.rewind();
        follower.backOff();
    }

    @Override
    public void learned(long slot, Value value) {
        backlog.removeAll(value);
        follower.onDecision();
        if (leader != null && !leader.learned(slot, value)) {
            host.count("paxos.displaced");
            stepDown();
        }
        follow(latestLeader.latest());
    }

    @Override
    public void wake() {
        timer.fired();
    }

    @Override
    public void flush() {
        if (!electorate.isVoter(host.self())) return;
        long readsDue = reads.flush();
        long proposerDue = flushProposer(awaitedSlot());
        tellThoseRelayedFor();
        timer.wakeBy(Math.min(readsDue, proposerDue));
    }

    private long flushProposer(long awaitedSlot) {
        if (leader != null) {
            long due = leader.flush(awaitedSlot);
            if (!leader.isStranded()) return due;
            host.count("paxos.stranded");
            stepDown();
        }
        if (candidate != null && !electorate.isQuorumReachable()) stepDown();
        if (candidate == null) {
            long due = follower.flush(awaitedSlot);
            if (!follower.shouldPrepare(awaitedSlot)) return due;
            prepare(false);
        }
        return Objects.requireNonNull(candidate).flush();
    }

    /** The last slot that must be settled even if no more batches come: one with a vote, or one that a read needs. */
    private long awaitedSlot() {
        long lastVote = host.slots().isEmpty() ? 0 : host.slots().lastKey();
        return Math.max(lastVote, Math.max(reads.awaitedSlot(), awaitedByOthers));
    }

    private void tellThoseRelayedFor() {
        if (relayingFor.isEmpty() || toldRelayedThrough == host.prefix()) return;
        toldRelayedThrough = host.prefix();
        if (leader == null) relayingFor.forEach(host::offerCatchUp);
        if (leader != null || backlog.isEmpty()) relayingFor.clear();
    }

    @Override
    public void reachabilityChanged(long member) {
        if (!electorate.isVoter(member) || !host.reachable(member)) return;
        if (leader != null) leader.resendTo(member);
        else if (candidate != null) candidate.ask(member);
        else follower.onReachable(member);
    }

    @Override
    public long leader() {
        return follower.presumedLeader();
    }

    @Override
    public void transferLeadership(long target) {
        if (electorate.isVoter(target)) host.send(target, new TakeOver());
    }
}
