package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Buckets;
import java.util.ArrayList;
import java.util.List;

/** Holds a proposal against all that this voter has ever held, logged or not. */
record ConflictFinder(Rows rows, Instances instances) {
    /**
     * Raises a vector until it covers every conflicting instance. Its own row holds the number before the instance's.
     *
     * <p>Nothing may drop out of this, not even a no-op. A recovery concludes that an instance did not commit fast if
     * it fails to cover a conflicting one of a voter that must have matched it. The log has no footprint for a no-op,
     * so there it conflicts with everything.
     */
    RowVector cover(InstanceId id, Buckets footprint, RowVector atLeast) {
        long[] vector = atLeast.toArray();
        for (int row = 0; row < vector.length; row++) {
            vector[row] = row == id.row() ? id.number() - 1 : highestConflict(row, footprint, vector[row]);
        }
        return RowVector.of(vector);
    }

    /** Whether a committed instance conflicts with the proposal, and neither would cover the other. */
    boolean hasObjection(InstanceId id, Proposal proposal) {
        for (Instance other : uncoveredConflicts(id, proposal)) {
            Outcome outcome = other.outcome;
            if (outcome != null && !outcome.isNoOp() && !outcome.vector().covers(id)) return true;
        }
        // A logged instance covers only what is logged or in the remainder. The log keeps no vectors, but an instance
        // in the remainder is committed already, so nothing can truly object to it.
        if (rows.logged.isInRemainder(id)) return false;
        for (int row = 0; row < rows.count(); row++) {
            if (rows.logged.lastConflict(row, proposal.footprint())
                    > proposal.initial().get(row)) return true;
        }
        return false;
    }

    /** The open instances that may yet become objections. */
    List<InstanceId> suspects(InstanceId id, Proposal proposal) {
        return uncoveredConflicts(id, proposal).stream()
                .filter(other -> other.outcome == null)
                .filter(other -> !other.heldProposal().initial().covers(id))
                .map(other -> other.id)
                .toList();
    }

    private long highestConflict(int row, Buckets footprint, long atLeast) {
        if (atLeast >= instances.horizon(row)) return atLeast;
        for (Instance held : instances.above(row, atLeast)) {
            if (conflicts(held, footprint)) return held.id.number();
        }
        LoggedInstances logged = rows.logged;
        if (atLeast >= logged.through(row)) return atLeast;
        return Math.max(atLeast, Math.max(logged.lastNoOp(row), logged.lastConflict(row, footprint)));
    }

    /** Of two instances in one row the later always covers the earlier, so only the other rows count. */
    private List<Instance> uncoveredConflicts(InstanceId id, Proposal proposal) {
        List<Instance> found = new ArrayList<>();
        for (int row = 0; row < rows.count(); row++) {
            if (row == id.row()) continue;
            for (Instance other : instances.above(row, proposal.initial().get(row))) {
                if (conflicts(other, proposal.footprint())) found.add(other);
            }
        }
        return found;
    }

    private static boolean conflicts(Instance held, Buckets footprint) {
        return held.proposal != null && held.proposal.footprint().conflictsWith(footprint);
    }
}
