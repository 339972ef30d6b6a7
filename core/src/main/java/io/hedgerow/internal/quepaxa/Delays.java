package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Tuning;
import java.util.concurrent.TimeUnit;

/**
 * How long to wait for others, from what this replica has measured. No result here bears on safety or on liveness:
 * too short a wait costs messages, and too long a one costs time after a fault.
 */
final class Delays {
    /** Schedulers and garbage collectors stop a healthy process for nearly this long, whatever the network. */
    static final long FLOOR = TimeUnit.MILLISECONDS.toNanos(30);

    private static final long MIN_STAGGER = TimeUnit.MILLISECONDS.toNanos(3);
    private static final long MAX_RESEND = TimeUnit.SECONDS.toNanos(1);
    /** As good as never, and short enough for multiples of it not to overflow. */
    private static final long MAX_FIXED = TimeUnit.DAYS.toNanos(30);

    private static final int MAX_TOLERANCE = 64;

    private final Host<Message> host;
    private final Distances distances;

    /** One step of a proposer here: the round trip to its nearest quorum, with their disks. */
    private final DurationEstimate step = new DurationEstimate();

    /** From handing a batch to this term's leader until learning it. */
    private final DurationEstimate service = new DurationEstimate();

    /** From the last progress in another proposer's slot until learning it. */
    private final DurationEstimate slot = new DurationEstimate();

    private long lastLatency;

    /** A factor on the time allowed to the leader. It grows when complaining turns out not to have helped. */
    private int tolerance = 1;

    private long graceUntil;
    private long outpacedUntil;

    Delays(Host<Message> host, VoterOrder voters) {
        this.host = host;
        distances = new Distances(host, voters);
    }

    void stepTook(long nanos, int resends) {
        // After a loss or an outage the time says little, so it may raise the estimate only by degrees.
        step.add(resends == 0 ? nanos : Math.min(nanos, 2 * beforeResend(0)));
    }

    void batchTook(long nanos) {
        lastLatency = nanos;
        long limit = serviceLimit();
        service.add(Math.min(nanos, 2 * limit));
        // The leader outlasted this replica's complaints, so the trouble is more likely here, or everywhere.
        if (nanos > limit && !outpacesLeader()) tolerance = Math.min(2 * tolerance, MAX_TOLERANCE);
        else if (nanos < limit / 4) tolerance = Math.max(tolerance / 2, 1);
    }

    void slotTook(long nanos) {
        slot.add(Math.min(nanos, 2 * slotPatience()));
        // A follower takes no steps of its own, so without this it would never forget slow steps as leader.
        if (nanos < step.mean()) step.add(nanos);
    }

    /** A proposer here has finished a slot before the leader could. */
    void onOutpacedLeader() {
        outpacedUntil = host.now() + 2 * patience();
    }

    boolean outpacesLeader() {
        return outpacedUntil != 0 && host.now() < outpacedUntil;
    }

    /**
     * The timer fired late, so this process was paused. What it waits for may already be in its own buffers, so it
     * waits a little longer.
     */
    void onLateAlarm(long alarm) {
        long now = host.now();
        if (alarm != graceUntil) graceUntil = now + Math.min(now - alarm, FLOOR / 2);
    }

    /** Puts off a time for blaming others until this replica has been awake long enough to judge. */
    long withGrace(long time) {
        return Math.max(time, graceUntil);
    }

    void onNewTerm(boolean onTrial) {
        service.clear();
        lastLatency = 0;
        tolerance = Math.max(tolerance / 2, onTrial ? 2 : 1);
        outpacedUntil = 0;
        distances.onNewTerm();
    }

    /** How long this replica's latest batch took under this leader, or 0. */
    long lastLatency() {
        return lastLatency;
    }

    /** The mean time for one step of a proposer here. */
    long step() {
        return Math.max(step.mean(), quorumTrip());
    }

    /** The same without the delays that the links have met lately. */
    long usualStep() {
        return step() - quorumTrip() + distances.usualQuorumTrip();
    }

    /** How long a batch may take before the leader is at fault. */
    long patience() {
        long measured = service.isKnown() ? Math.min(service.bound(), serviceLimit()) : serviceLimit();
        // The network shows that the leader is at fault, so there is nothing to get used to.
        if (distances.hasLeaderReceded()) measured = Math.min(measured, distances.tripWithoutLeader() * 3 / 2);
        return Math.max(Math.max(FLOOR, measured), isFixed() ? fixed(1) : 0);
    }

    /** How long a replica of this rank lets a batch wait before it proposes. */
    long beforeHedge(int rank) {
        return isFixed() ? fixed(rank) : patience() + stagger(rank);
    }

    /** How long it lets a slot go without progress. Whoever has a batch at stake should be the first to act. */
    long beforeHelp(int rank) {
        return isFixed() ? fixed(rank) : slotPatience() + stagger(rank);
    }

    /** How long a pause in the leader's proposals must last for a bid to have a chance. */
    long lull() {
        long measured = Math.max(FLOOR, step()) / 2;
        return isFixed() ? Math.min(measured, fixed(1)) : measured;
    }

    /** The extra wait at this rank, which gives the proposals of replicas ahead of it the time to arrive. */
    long stagger(int rank) {
        return (rank - 1) * Math.max(MIN_STAGGER, quorumTrip() / 2);
    }

    long beforeResend(int resends) {
        long first = Math.max(FLOOR, Math.max(step.bound(), 2 * step()));
        return Math.max(first, Math.min(first << Math.min(resends, 6), MAX_RESEND));
    }

    /**
     * About what it would cost to do the job oneself. Without this limit, a leader that worsens slowly would teach
     * everybody to wait.
     */
    private long serviceLimit() {
        return tolerance * Math.max(FLOOR, 4 * step());
    }

    private long slotPatience() {
        return Math.max(2 * FLOOR, slot.isKnown() ? Math.max(2 * slot.bound(), 2 * step()) : serviceLimit());
    }

    private boolean isFixed() {
        return host.tuning().hedgingDelayNanos() != Tuning.MEASURED;
    }

    private long fixed(int rank) {
        return rank * Math.min(host.tuning().hedgingDelayNanos(), MAX_FIXED);
    }

    /** The network's round trip to the nearest quorum, or 0 if unknown. */
    long quorumTrip() {
        return distances.quorumTrip();
    }

    /**
     * How long a leader that was proposing at least every {@code gap} must be silent before this replica bids. It is 0 if
     * that is not steady enough, or if the voters are too near for it to matter who bids. A takeover costs its bidder three
     * round trips to a quorum without the leader, so each waits for most of one such trip. Whoever would finish first thus
     * starts first, though a rival may start too before it hears of that.
     */
    long silenceBeforeBid(long gap) {
        long trip = distances.tripWithoutLeader();
        if (isFixed() || trip < FLOOR || gap > trip * 3 / 4) return 0;
        return Math.max(gap, Math.max(FLOOR, distances.hopedTripWithoutLeader()) * 3 / 4);
    }
}
