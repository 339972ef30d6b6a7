package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.StallDetector;
import io.hedgerow.internal.epaxos.Message.Poll;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Linearizable reads with no write. A majority has heard of every committed instance, so the horizons of any majority
 * together cover them all. A read asks for those, and may run once everything that they cover is logged. It is
 * {@link QuorumReads} for instances, which have no slot to report.
 *
 * <p>An owner leaves out the instances of which it has heard nothing back, or its slow disk would hold up everybody's
 * reads. If one of those is committed, a majority has done that without the owner, and one of them answers too.
 */
final class HorizonReads {
    /** {@code id} names a read of this voter, or the round of a voter that has no majority and asked for help. */
    private record Request(long round, long voter, long incarnation, long id) {}

    private record Barrier(long id, RowVector covered) {}

    private final Rows rows;
    private final Host<Message> host;
    private final Instances instances;
    private final StallDetector stall;
    private final Deque<Request> requests = new ArrayDeque<>(0);
    private final Deque<Barrier> barriers = new ArrayDeque<>(0);

    /** By row, the last round that its owner has answered. An answer serves earlier rounds too. */
    private final long[] answered;

    /** All that the answers have covered. */
    private RowVector highest;

    private long round;
    private long finished;

    HorizonReads(Rows rows, Instances instances) {
        this.rows = rows;
        this.host = rows.host;
        this.instances = instances;
        stall = new StallDetector(host, rows.electorate);
        answered = new long[rows.count()];
        highest = instances.heardOf();
    }

    void request(long id) {
        requests.add(new Request(round + 1, host.self(), host.incarnation(), id));
    }

    void receive(long from, Poll poll) {
        switch (poll.kind()) {
            case ASK -> send(from, QuorumReads.Kind.ANSWER, poll.incarnation(), poll.round());
            case ASK_QUORUM -> {
                if (!rows.electorate.isQuorumReachable()) return;
                instances.need(poll.known()); // the reader waits for these, and cannot recover them itself
                requests.add(new Request(round + 1, from, poll.incarnation(), poll.round()));
            }
            case ANSWER, ANSWER_OF_QUORUM -> {
                if (poll.incarnation() != host.incarnation() || poll.round() <= finished) return;
                instances.need(poll.known());
                highest = highest.max(poll.known());
                if (poll.kind() == QuorumReads.Kind.ANSWER) count(rows.electorate.indexOf(from), poll.round());
                else finish(poll.round());
            }
        }
    }

    /** Returns when to be called again. */
    long flush() {
        if (!requests.isEmpty()) {
            boolean overdue = stall.isOverdue(finished);
            // Others ask again by themselves, and their requests must not pile up behind a poll that is stuck.
            if (overdue) requests.removeIf(request -> request.voter != host.self());
            if (!requests.isEmpty() && (overdue || requests.getLast().round > round)) poll(overdue);
        }
        if (requests.isEmpty()) stall.clear();
        while (!barriers.isEmpty() && rows.logged.containsAll(barriers.element().covered)) {
            host.readable(barriers.remove().id, host.prefix());
        }
        return stall.deadline();
    }

    private void poll(boolean overdue) {
        round++;
        boolean needsHelp = overdue || !rows.electorate.isQuorumReachable();
        for (long other : rows.electorate.others()) {
            send(other, QuorumReads.Kind.ASK, host.incarnation(), round);
            if (needsHelp) send(other, QuorumReads.Kind.ASK_QUORUM, host.incarnation(), round);
        }
        highest = highest.max(instances.heardOf());
        count(rows.own(), round);
    }

    private void count(int row, long answeredRound) {
        answered[row] = Math.max(answered[row], answeredRound);
        finish(rows.electorate.quorums().highestReached(answered));
    }

    private void finish(long through) {
        finished = Math.max(finished, through);
        while (!requests.isEmpty() && requests.element().round <= finished) {
            Request request = requests.remove();
            if (request.voter == host.self()) barriers.add(new Barrier(request.id, highest));
            else send(request.voter, QuorumReads.Kind.ANSWER_OF_QUORUM, request.incarnation, request.id);
        }
    }

    private void send(long to, QuorumReads.Kind kind, long incarnation, long pollRound) {
        host.send(to, new Poll(kind, incarnation, pollRound, highest.max(instances.heardOf())));
    }
}
