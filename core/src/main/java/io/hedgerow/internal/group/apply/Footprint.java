package io.hedgerow.internal.group.apply;

import io.hedgerow.api.Conflicts;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.history.Stamp;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/** The {@link Conflicts} of all commands of one batch together. */
final class Footprint {
    private final Set<Long> keys = new HashSet<>();
    private boolean conflictsWithAll;

    static Footprint of(Batch batch, Machines machines) {
        Footprint footprint = new Footprint();
        // A command that passed a rise of the version would see another version here than on the other replicas.
        Stamp stamp = CommandList.stampOf(batch.body());
        footprint.conflictsWithAll = stamp != null && !stamp.versions().isEmpty();
        CommandList.forEach(batch.body(), (index, machine, command) -> {
            if (!footprint.conflictsWithAll) footprint.add(machines, machine, command);
        });
        return footprint;
    }

    private void add(Machines machines, int machine, ByteBuffer command) {
        try {
            Conflicts conflicts = machines.conflicts(machine, command);
            conflictsWithAll = conflicts == Conflicts.ALL;
            conflicts.key().ifPresent(keys::add);
        } catch (Throwable e) {
            // The command may never be decided. If it is, it fails again in its turn, where it has a position to blame.
            conflictsWithAll = true;
        }
    }

    boolean conflictsWithAll() {
        return conflictsWithAll;
    }

    /** The coarser form, in which a core can send and store it. */
    Buckets buckets() {
        return conflictsWithAll ? Buckets.ALL : Buckets.ofKeys(keys);
    }

    boolean commutesWith(Footprint other) {
        return !conflictsWithAll && !other.conflictsWithAll && Collections.disjoint(keys, other.keys);
    }
}
