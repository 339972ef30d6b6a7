package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Backlog;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.consensus.Forwarder;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.StallDetector;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.epaxos.Message.Forward;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Fills this voter's row with batches and cuts. While it cannot reach a majority, it forwards its batches instead. */
final class Owner {
    /**
     * How many of its instances may be unready. Under steady conflict each new instance joins the closures of those
     * before it, so without a limit none would ever be ready.
     */
    static final int WINDOW = 16;

    private static final int INTERVALS_BEFORE_CUT = 2;

    private final Rows rows;
    private final Host<Message> host;
    private final Instances instances;
    private final Graph graph;
    private final Attempts attempts;
    private final Backlog backlog = new Backlog();
    private final Map<BatchId, Buckets> footprints = new HashMap<>(0);
    private final Forwarder<Message> forwarder;
    private final StallDetector stewardStall;

    /** The batches of the instances up to this one have been queued again since they were proposed. */
    private long requeuedThrough;

    private long lastCut;

    /** What was ready when the wait for the steward's next cut began. */
    private RowVector awaitingCut;

    private long cutsSeen;

    Owner(Rows rows, Instances instances, Graph graph, Attempts attempts) {
        this.rows = rows;
        this.host = rows.host;
        this.instances = instances;
        this.graph = graph;
        this.attempts = attempts;
        forwarder = new Forwarder<>(host, rows.electorate, backlog, Forward::new);
        stewardStall = new StallDetector(host, rows.electorate);
        requeuedThrough = instances.horizon(rows.own());
        awaitingCut = graph.ready();
    }

    /**
     * The runtime accepts an origin's batches only in sequence, so all members must meet them in one order. This row
     * gives that to this member's batches. Anybody else's must conflict with everything.
     */
    void add(Batch batch, Buckets footprint) {
        backlog.add(batch);
        if (!footprint.isAll() && batch.id().origin() == host.self()) footprints.put(batch.id(), footprint);
    }

    void onForward(Forward forward) {
        for (Batch batch : forward.batches()) {
            if (!host.hasTakenEffect(batch.id())) backlog.add(batch);
        }
    }

    void nominate(long voter) {
        if (hasRoom() && rows.electorate.isQuorumReachable()) begin(Buckets.ALL, voter, List.of());
    }

    /** Later batches go again too, since they would otherwise come before the lost one, and be dropped. */
    void onNoOp(InstanceId id) {
        if (id.row() != rows.own() || id.number() <= requeuedThrough || backlog.isEmpty()) return;
        host.count("epaxos.proposed_again");
        requeue();
    }

    void learned(Value value) {
        backlog.removeAll(value);
        for (Batch batch : value.batches()) footprints.remove(batch.id());
    }

    void onReachable(long voter) {
        if (voter == forwarder.target()) requeue();
    }

    /** Proposes or forwards what has gathered, and returns when to be called again. */
    long flush() {
        long due = cutIfDue();
        if (backlog.isEmpty()) {
            forwarder.idle();
            return due;
        }
        if (!rows.electorate.isQuorumReachable()) return Math.min(due, forward());
        if (forwarder.hasTarget()) sendVia(Host.NOBODY);
        while (hasRoom() && backlog.hasUnsent()) {
            List<Batch> batches = backlog.takeUnsent();
            begin(footprintOf(batches), Host.NOBODY, batches);
        }
        return due;
    }

    /** The steward keeps one cut open while ready instances have no slot. The others cut only if it does not. */
    private long cutIfDue() {
        if (!graph.hasUnplaced() || !rows.electorate.isQuorumReachable()) {
            stewardStall.clear();
            return Host.NEVER;
        }
        if (graph.arePlaced(awaitingCut)) {
            awaitingCut = graph.ready();
            cutsSeen++;
        }
        stewardStall.isOverdue(cutsSeen);
        boolean due = rows.steward() == host.self() || stewardStall.overdueIntervals() >= INTERVALS_BEFORE_CUT;
        if (due && lastCut <= graph.readyThrough(rows.own()) && hasRoom()) {
            host.count("epaxos.cut");
            lastCut = begin(Proposal.CUT, Host.NOBODY, List.of()).number();
        }
        return stewardStall.deadline();
    }

    /** Covering all that is ready costs no wait. It is what a cut is for, and spares others a search among those. */
    private InstanceId begin(Buckets footprint, long nominee, List<Batch> batches) {
        return attempts.begin(footprint, graph.ready(), nominee, batches);
    }

    private boolean hasRoom() {
        return instances.horizon(rows.own()) - graph.readyThrough(rows.own()) < WINDOW;
    }

    private Buckets footprintOf(List<Batch> batches) {
        Buckets union = footprints.getOrDefault(batches.get(0).id(), Buckets.ALL);
        for (Batch batch : batches.subList(1, batches.size())) {
            union = union.union(footprints.getOrDefault(batch.id(), Buckets.ALL));
        }
        return union;
    }

    private long forward() {
        if (forwarder.hasTarget()) {
            Forwarder.Status status = forwarder.check(backlog.progress());
            if (status != Forwarder.Status.WAITING) host.catchUp();
            if (status == Forwarder.Status.TIMED_OUT) sendVia(forwarder.relayAfter(forwarder.target()));
        }
        if (!forwarder.hasTarget() || !host.reachable(forwarder.target())) {
            long steward = rows.steward();
            long relay = forwarder.canRelay(steward) ? steward : forwarder.relayAfter(steward);
            if (relay != forwarder.target()) sendVia(relay);
        }
        if (!forwarder.hasTarget()) return Host.NEVER;
        forwarder.check(backlog.progress()); // starts watching a relay that has only just been chosen
        return forwarder.flush();
    }

    private void sendVia(long relay) {
        if (relay != Host.NOBODY) host.count("epaxos.forwarded");
        requeuedThrough = instances.horizon(rows.own());
        forwarder.redirect(relay);
    }

    private void requeue() {
        requeuedThrough = instances.horizon(rows.own());
        backlog.rewind();
    }
}
