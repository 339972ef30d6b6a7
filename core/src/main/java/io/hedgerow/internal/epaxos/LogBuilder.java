package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Host;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns ready instances into one log. Members find commuting instances ready in different orders, so an instance gets
 * its slot only with a {@linkplain Proposal#isBarrier barrier} whose closure holds it. Barriers all conflict, so their
 * closures are nested and each member cuts the same <em>segments</em>. Ready batches that are still without a slot go
 * to the runtime, which may apply them at once.
 */
final class LogBuilder {
    private final Host<Message> host;
    private final LoggedInstances logged;
    private final Instances instances;
    private final Graph graph;
    private final List<Instance> barriers = new ArrayList<>(0);
    private final List<Instance> unreported = new ArrayList<>(0);
    private long decidedThrough;
    private boolean changed = true;

    LogBuilder(Rows rows, Instances instances, Graph graph) {
        this.host = rows.host;
        this.logged = rows.logged;
        this.instances = instances;
        this.graph = graph;
    }

    /** Notes that an instance has been committed or logged. */
    void changed() {
        changed = true;
    }

    void flush() {
        if (!changed) return;
        changed = false;
        graph.skipTo(logged.segmentEnd());
        decidedThrough = Math.max(decidedThrough, host.prefix());
        if (!finishSegment()) return;
        graph.advance(this::onReady);
        for (Instance barrier = firstBarrier(); barrier != null; barrier = firstBarrier()) {
            decide(graph.placeClosureOf(barrier));
        }
        unreported.removeIf(instance -> graph.isPlaced(instance.id));
        // A ready batch may follow a barrier, which the runtime must then have taken in.
        if (decidedThrough == host.prefix() && !unreported.isEmpty()) reportReady();
    }

    /** Decides the rest of a segment that catching up or a restart has left half done, and returns whether it could. */
    private boolean finishSegment() {
        if (decidedThrough + 1 >= logged.slotAfter(logged.segmentEnd().toArray())) return true;
        List<InstanceId> remainder = logged.remainder();
        for (InstanceId id : remainder.subList((int) (decidedThrough - host.prefix()), remainder.size())) {
            Instance instance = instances.find(id);
            if (instance == null || instance.outcome == null) return false;
            host.decided(++decidedThrough, SlotNote.valueOf(instance, List.of()));
        }
        host.count("epaxos.segment_finished");
        return true;
    }

    private void onReady(Instance instance) {
        if (instance.isNoOp()) return;
        if (instance.heldProposal().isBarrier()) barriers.add(instance);
        else if (host.commitsOutOfOrder()) unreported.add(instance);
    }

    private @Nullable Instance firstBarrier() {
        barriers.removeIf(barrier -> graph.isPlaced(barrier.id));
        return barriers.isEmpty() ? null : Collections.min(barriers, graph.order());
    }

    private void decide(List<Instance> segment) {
        List<Integer> rest = new ArrayList<>(segment.size() - 1);
        for (Instance later : segment.subList(1, segment.size())) rest.add(later.id.row());
        for (Instance instance : segment) {
            host.decided(++decidedThrough, SlotNote.valueOf(instance, rest));
            rest = List.of();
        }
    }

    private void reportReady() {
        unreported.sort(graph.order());
        for (Instance instance : unreported) instance.heldProposal().batches().forEach(host::ready);
        unreported.clear();
    }
}
