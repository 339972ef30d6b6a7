package io.hedgerow.internal.consensus;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;

/**
 * Linearizable reads with no leader and no write, for protocols in which a quorum stores a command before it is
 * decided. A reader asks the voters for the last slot in which they hold anything. Every quorum includes one that
 * stored each decided command, so the highest answer of a quorum covers them all.
 *
 * <p>A voter that cannot reach a quorum asks its neighbours to run the poll for it.
 */
public final class QuorumReads<M> {
    /** What a {@link Poll} asks or tells. */
    public enum Kind {
        ASK,
        ANSWER,
        ASK_QUORUM,
        ANSWER_OF_QUORUM
    }

    /**
     * The one message of the scheme.
     *
     * @param incarnation the reader's, so that an answer to an earlier core is not taken for a fresh one
     */
    public record Poll(Kind kind, long incarnation, long round, long slot) {
        private static final List<Kind> KINDS = List.of(Kind.values());

        public static Poll read(Decoder in) {
            return new Poll(in.choice(KINDS), in.varint(), in.varint(), in.varint());
        }

        public void write(Encoder out) {
            out.u8(KINDS.indexOf(kind)).varint(incarnation).varint(round).varint(slot);
        }
    }

    /**
     * Waits for a round of polling. {@code id} names a read of this member, or the round of a member that asked for
     * help.
     */
    private record Waiter(long round, long member, long incarnation, long id) {}

    private final Host<M> host;
    private final Electorate<M> electorate;
    private final Function<Poll, M> envelope;
    private final StallDetector stall;
    private final Deque<Waiter> waiters = new ArrayDeque<>(0);
    private final long[] answeredRound;
    private long round;
    private long finishedRound;
    private long highestSlot;

    public QuorumReads(Host<M> host, Electorate<M> electorate, Function<Poll, M> envelope) {
        this.host = host;
        this.electorate = electorate;
        this.envelope = envelope;
        this.stall = new StallDetector(host, electorate);
        this.answeredRound = new long[electorate.size()];
    }

    public void request(long id) {
        waiters.add(new Waiter(round + 1, host.self(), host.incarnation(), id));
    }

    /** The slot that the core must bring the prefix to, for the reads answered so far. */
    public long awaitedSlot() {
        return highestSlot;
    }

    public void receive(long from, Poll poll) {
        if (poll.kind() == Kind.ASK) {
            send(from, new Poll(Kind.ANSWER, poll.incarnation(), poll.round(), lastSlotHeld()));
        } else if (poll.kind() == Kind.ASK_QUORUM) {
            if (electorate.isQuorumReachable())
                waiters.add(new Waiter(round + 1, from, poll.incarnation(), poll.round()));
        } else if (poll.incarnation() == host.incarnation() && poll.round() > finishedRound) {
            highestSlot = Math.max(highestSlot, poll.slot());
            if (poll.kind() == Kind.ANSWER) count(from, poll.round());
            else finish(poll.round());
        }
    }

    /** Starts a round for the reads that have gathered, and returns when to be called again. */
    public long flush() {
        if (!waiters.isEmpty() && stall.isOverdue(finishedRound)) {
            // Drop other members' requests, so that they cannot pile up behind a stuck poll. They will ask again.
            waiters.removeIf(waiter -> waiter.member() != host.self());
            if (!waiters.isEmpty()) startRound(true);
        } else if (!waiters.isEmpty() && waiters.getLast().round() > round) {
            startRound(!electorate.isQuorumReachable());
        }
        if (waiters.isEmpty()) stall.clear();
        return stall.deadline();
    }

    private void startRound(boolean needsHelp) {
        round++;
        electorate.sendToOthers(envelope.apply(new Poll(Kind.ASK, host.incarnation(), round, 0)));
        if (needsHelp) electorate.sendToOthers(envelope.apply(new Poll(Kind.ASK_QUORUM, host.incarnation(), round, 0)));
        highestSlot = Math.max(highestSlot, lastSlotHeld());
        count(host.self(), round);
    }

    /** An answer serves earlier rounds too, since it was given after they began. */
    private void count(long voter, long answered) {
        int index = electorate.indexOf(voter);
        answeredRound[index] = Math.max(answeredRound[index], answered);
        finish(electorate.quorums().highestReached(answeredRound));
    }

    private void finish(long finished) {
        finishedRound = Math.max(finishedRound, finished);
        while (!waiters.isEmpty() && waiters.element().round() <= finishedRound) {
            Waiter waiter = waiters.remove();
            if (waiter.member() == host.self()) host.readable(waiter.id(), highestSlot);
            else send(waiter.member(), new Poll(Kind.ANSWER_OF_QUORUM, waiter.incarnation(), waiter.id(), highestSlot));
        }
    }

    /**
     * The prefix alone would be too little: a slot can be decided, and its write acknowledged, before this voter learns
     * of it.
     */
    private long lastSlotHeld() {
        return host.slots().isEmpty() ? host.prefix() : host.slots().lastKey();
    }

    private void send(long to, Poll poll) {
        host.send(to, envelope.apply(poll));
    }
}
