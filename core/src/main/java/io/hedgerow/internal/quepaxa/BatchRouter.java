package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Moves pending batches to whoever can get them decided. As a rule they are forwarded to the leader. When the leader
 * neglects them, or this replica is <em>stranded</em> with no link to it, a plea sends them to every voter.
 *
 * <p>This is no {@link io.hedgerow.internal.consensus.Forwarder}, which would wait out a timeout and then try one other
 * voter. QuePaxa has no timeout: it judges each batch by measured latencies, and then turns to everybody at once.
 */
final class BatchRouter {
    private final Host<Message> host;
    private final Schedule schedule;
    private final VoterOrder voters;
    private final Slots slots;
    private final BatchPool pool;
    private final Delays delays;

    private boolean wasStranded;
    private long pleadedAt;
    private long pleadedUpTo = Long.MIN_VALUE;
    private int pleas;

    BatchRouter(Host<Message> host, Schedule schedule, VoterOrder voters, Slots slots, BatchPool pool, Delays delays) {
        this.host = host;
        this.schedule = schedule;
        this.voters = voters;
        this.slots = slots;
        this.pool = pool;
        this.delays = delays;
    }

    void onForward(Message.Forward forward) {
        // The sender will learn of the new term, and send them to its leader.
        if (forward.term() < schedule.term() && voters.expectedLeader() != host.self()) return;
        for (Batch batch : forward.batches()) {
            if (!host.hasTakenEffect(batch.id())) pool.add(batch, host.now()).spread |= forward.spread();
        }
    }

    void onPlea(long from, Message.Plea plea) {
        for (Batch batch : plea.batches()) {
            if (host.hasTakenEffect(batch.id())) continue;
            BatchPool.Entry entry = pool.add(batch, host.now());
            entry.proposedIn = Math.max(entry.proposedIn, slots.lastHolding(batch));
            entry.spread |= host.tuning().agreeOnIds();
            if (plea.stranded() && !schedule.isLeaderless()) entry.stranded = from;
        }
    }

    void onLearned(BatchPool.Entry entry) {
        pleas = 0;
        if (entry.stranded != Host.NOBODY) host.offerCatchUp(entry.stranded);
    }

    void onNewTerm() {
        pleas = 0;
    }

    /** Sends what is new or overdue, and returns when to look again. */
    long deliver(long now) {
        BatchPool.Entry oldest = pool.oldest();
        if (oldest == null) return Host.NEVER;
        boolean isExpectedLeader = voters.expectedLeader() == host.self();
        boolean stranded = isExpectedLeader ? !voters.isQuorumReachable() : !voters.reachesExpectedLeader();
        if (stranded != wasStranded) pool.rewind();
        wasStranded = stranded;
        if (isExpectedLeader && !stranded) return Host.NEVER;
        while (pool.hasUnsent()) {
            if (stranded) plead(pool.takeUnsent(entry -> entry.own), true);
            else forward(pool.takeUnsent(entry -> entry.own || !isProposed(entry)));
        }
        // A leader that proposes promptly is not to blame for a slow quorum, unless this replica finishes sooner.
        long excusedAfter = stranded || delays.outpacesLeader() ? Long.MAX_VALUE : slots.settled();
        BatchPool.Entry neglected = pool.oldestNotProposedAfter(excusedAfter);
        if (neglected == null) return Host.NEVER;
        if (now >= nextPlea(neglected)) complain(now, stranded);
        return nextPlea(neglected);
    }

    /** Pleads for this replica's overdue batches, and sends the leader those of other members again. */
    private void complain(long now, boolean stranded) {
        // While decisions still come, each body is sent once: copies would only feed an overload.
        long after = pleas == 0 && !stranded ? pleadedUpTo : Long.MIN_VALUE;
        long upTo = now - delays.patience();
        Predicate<BatchPool.Entry> overdue = entry -> entry.since > after && entry.since <= upTo && !isProposed(entry);
        pleadedAt = now;
        pleadedUpTo = upTo;
        pleas++;
        plead(pool.oldest(overdue.and(entry -> entry.own)), stranded);
        List<Batch> relayed = pool.oldest(overdue.and(entry -> !entry.own));
        if (!stranded && !relayed.isEmpty()) {
            host.send(voters.expectedLeader(), new Message.Forward(schedule.term(), 0, false, relayed));
        }
    }

    private boolean isProposed(BatchPool.Entry entry) {
        return entry.proposedIn > slots.settled();
    }

    private long nextPlea(BatchPool.Entry oldest) {
        long again = pleadedAt + Math.max(delays.patience(), delays.beforeResend(pleas));
        return delays.withGrace(Math.max(oldest.since + delays.patience(), pleadedAt == 0 ? 0 : again));
    }

    private void forward(List<Batch> batches) {
        if (batches.isEmpty()) return;
        boolean spread = host.tuning().agreeOnIds() && spread(batches);
        host.send(voters.expectedLeader(), new Message.Forward(schedule.term(), delays.lastLatency(), spread, batches));
    }

    /** Sends the large bodies around the leader, and ahead of it, so that its link carries only their names. */
    private boolean spread(List<Batch> batches) {
        List<Batch> large = new ArrayList<>(0);
        for (Batch batch : batches) {
            if (pool.isLarge(batch) && !pool.wasSpread(batch)) large.add(batch);
        }
        if (large.isEmpty()) return false;
        host.count(Events.SPREAD);
        Message spread = new Message.Spread(large);
        for (long member : voters.others()) {
            if (member != voters.expectedLeader()) host.send(member, spread);
        }
        return true;
    }

    private void plead(List<Batch> batches, boolean stranded) {
        if (stranded && batches.isEmpty()) return;
        host.count(Events.PLEA);
        voters.sendToOthers(new Message.Plea(schedule.term(), stranded, batches));
        host.send(host.self(), new Message.Plea(schedule.term(), stranded, List.of()));
    }
}
