package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import java.util.List;

/**
 * Decides when this replica proposes, where, and what. The leader does so at once. Anybody else waits by its rank, and
 * only for progress that matters: on its oldest pending batch, or on the first slot that blocks the prefix. A leader
 * can be busy and still deaf to one member, whose batches then reach it through the others (see {@link BatchRouter}).
 */
final class Hedging {
    /** Slots unknown here are probably decided elsewhere, and catching up is the cheaper way to learn many. */
    private static final int MAX_GAPS_AT_ONCE = 32;

    private final Host<Message> host;
    private final Schedule schedule;
    private final VoterOrder voters;
    private final Slots slots;
    private final BatchPool pool;
    private final ProposerDriver driver;
    private final LeaderElection election;
    private final Delays delays;

    /**
     * The slot of the latest hedge or change of leader from here. One at a time is enough, because it carries all
     * pending batches.
     */
    private long bidSlot;

    /** How many bids this replica has made since it last saw the leader propose. */
    private int bidsSinceTop;

    /** The time between one slot that the leader opens and the next. */
    private final DurationEstimate gaps = new DurationEstimate();

    private long leaderOpenedSlotAt;
    private long leaderDecidedAt;
    private long rewoundAt;
    private long learnedAt;
    private long holdBackUntil;

    Hedging(
            Host<Message> host,
            Schedule schedule,
            VoterOrder voters,
            Slots slots,
            BatchPool pool,
            ProposerDriver driver,
            LeaderElection election,
            Delays delays) {
        this.host = host;
        this.schedule = schedule;
        this.voters = voters;
        this.slots = slots;
        this.pool = pool;
        this.driver = driver;
        this.election = election;
        this.delays = delays;
    }

    /** Looks at another proposer's request before the recorder does. */
    void observe(Message.Record request) {
        if (request.isLeadersFirst()) {
            bidsSinceTop = 0;
            if (request.slot() > slots.highest()) onLeaderOpenedSlot(host.now());
            pool.onProposed(request.value().id().batches(), request.slot());
        }
        LeaderChange change = LeaderChange.in(request.value().id().note());
        if (change == null || change.term() != schedule.term() || request.slot() <= slots.settled()) return;
        Slot slot = slots.get(request.slot());
        // A change of leader is advancing, and a rival one would only slow it down.
        if (slot == null || slot.register == null || request.step() > slot.register.step()) {
            holdBackUntil = host.now() + delays.patience();
        }
    }

    private void onLeaderOpenedSlot(long now) {
        if (leaderOpenedSlotAt != 0) gaps.add(now - leaderOpenedSlotAt);
        leaderOpenedSlotAt = now;
    }

    void onLeaderDecided() {
        leaderDecidedAt = host.now();
    }

    /** A slot has joined the prefix with this value. */
    void onSettled(Slot slot, Value value, long now) {
        if (slot.offered == null) {
            if (slot.register != null) delays.slotTook(now - slot.progressAt);
        } else if (voters.leading() && slot.number > rewoundAt && !slot.offered.equals(value)) {
            // The batches in later slots would overtake the lost ones, so all are proposed again, in order.
            host.count(Events.SLOT_LOST);
            rewoundAt = slots.firstUndriven() - 1;
            pool.onSlotLost();
        }
    }

    void onLearned(long now) {
        learnedAt = now;
    }

    void onNewTerm() {
        bidSlot = 0;
        bidsSinceTop = 0;
        holdBackUntil = 0;
        leaderOpenedSlotAt = 0;
        gaps.clear();
        rewoundAt = slots.settled();
    }

    /** Starts the proposers that are due, and returns when to look again. */
    long propose(long now) {
        if (slots.isEmpty() && pool.oldest() == null && election.plannedChange() == null) return Host.NEVER;
        if (!voters.isQuorumReachable()) return Host.NEVER;
        long bidAt = bidTime();
        if (now >= bidAt) bid(now);
        if (voters.leading() && !isBidding()) lead();
        long helpAt = helpTime();
        while (now >= helpAt && finishFirstOpenSlot()) helpAt = helpTime();
        // What is due and still not started is waiting for the prefix, which proposers here are already moving.
        return Math.min(bidAt > now ? bidAt : Host.NEVER, helpAt > now ? helpAt : Host.NEVER);
    }

    /** As the leader, proposes every unsent batch at once. This is the fast path. */
    private void lead() {
        while (pool.hasUnsent()) {
            long number = slots.firstUndriven();
            if (number > slots.windowEnd()) return;
            if (!driver.help(number)) {
                driver.offer(number, new Value(Value.NO_NOTE, pool.takeUnsent(entry -> true)));
            }
        }
    }

    private boolean isBidding() {
        return bidSlot > slots.settled();
    }

    private long bidTime() {
        if (isBidding()) return Host.NEVER;
        if (election.plannedChange() != null) return 0;
        BatchPool.Entry oldest = pool.oldest();
        if (oldest == null || voters.leading()) return Host.NEVER;
        if (schedule.isLeaderless()) return 0;
        if (voters.expectedLeader() == host.self()) return holdBackUntil;
        int rank = voters.rank();
        if (!voters.reachesExpectedLeader()) return Math.max(holdBackUntil, oldest.since + delays.stagger(rank));
        // A bid into the leader's stream of proposals would lose, and push that slot off the fast path for everybody.
        // That price is worth paying only if the leader finishes none of them, and this replica can.
        long activeAt = delays.outpacesLeader() ? Math.min(leaderOpenedSlotAt, leaderDecidedAt) : leaderOpenedSlotAt;
        long lullAt = activeAt == 0 ? 0 : activeAt + delays.lull();
        long overdueAt = Math.max(lullAt, oldest.since + delays.beforeHedge(rank));
        long silentAt = silentAt();
        return delays.withGrace(Math.max(holdBackUntil, silentAt != Host.NEVER ? silentAt : overdueAt));
    }

    /**
     * When a distant leader that was proposing steadily will have been silent for too long, with a batch from here to
     * propose. That shows a fault sooner than latencies do, which an earlier attack may have inflated.
     */
    private long silentAt() {
        long silence = gaps.isKnown() ? delays.silenceBeforeBid(gaps.bound()) : 0;
        if (silence == 0 || leaderOpenedSlotAt == 0) return Host.NEVER;
        BatchPool.Entry waiting = pool.oldestNotProposedAfter(slots.settled());
        if (waiting == null || delays.outpacesLeader()) return Host.NEVER;
        long expectedAt = waiting.since + host.roundTrip(voters.expectedLeader()) + Delays.FLOOR;
        return Math.max(leaderOpenedSlotAt + silence, expectedAt);
    }

    /** Proposes pending work, perhaps with a change of leader, in the first free slot, and helps with those before. */
    private void bid(long now) {
        long number = slots.firstUndriven();
        while (number <= slots.windowEnd() && driver.help(number)) number = slots.firstUndriven();
        if (number > slots.windowEnd()) return;
        LeaderChange change = election.plannedChange();
        if (change == null) {
            if (voters.expectedLeader() != host.self()) host.count(Events.HEDGE);
            if (hasLeaderFailed(now)) change = election.claim(now);
        }
        bidSlot = number;
        bidsSinceTop++;
        List<Batch> work = voters.leading() ? pool.takeUnsent(entry -> true) : pool.oldest(entry -> true);
        driver.offer(number, new Value(change == null ? Value.NO_NOTE : change.toNote(), work));
    }

    /** A short fixed delay makes hedges routine, so a hedge alone is no reason to replace the leader. */
    private boolean hasLeaderFailed(long now) {
        BatchPool.Entry oldest = pool.oldest();
        return voters.expectedLeader() == host.self()
                || !voters.reachesExpectedLeader()
                || election.boycotts(voters.expectedLeader())
                || now >= silentAt()
                || bidsSinceTop >= 2
                || (oldest != null && now - oldest.since >= delays.patience());
    }

    private long helpTime() {
        long number = slots.firstUndriven();
        Slot next = slots.from(number);
        if (next == null) return Host.NEVER;
        int rank = voters.rank();
        long since = next.number == number ? next.progressAt : Math.max(next.progressAt, learnedAt);
        long time = since + delays.beforeHelp(rank);
        // However long a fixed delay is, there is no point in waiting for a leader that is gone.
        if (!schedule.isLeaderless() && !voters.reachesExpectedLeader()) {
            time = Math.min(time, since + delays.beforeResend(0) + delays.stagger(rank));
        }
        BatchPool.Entry oldest = pool.oldest();
        if (oldest != null && oldest.proposedIn >= number)
            time = Math.min(time, oldest.since + delays.beforeHedge(rank));
        return delays.withGrace(time);
    }

    /** Nobody may assume that a gap is empty: a proposal there may have been decided. It has to be agreed. */
    private boolean finishFirstOpenSlot() {
        long number = slots.firstUndriven();
        if (number > slots.windowEnd()) return false;
        if (!driver.help(number)) {
            if (number > slots.settled() + MAX_GAPS_AT_ONCE) return false;
            host.count(Events.GAP_FILLED);
            driver.offer(number, Value.EMPTY);
        }
        host.count(Events.HEDGE);
        return true;
    }
}
