package io.hedgerow.internal.group.order;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.propose.Controls;
import io.hedgerow.internal.group.propose.Submitter;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.history.Entry;
import io.hedgerow.internal.storage.SnapshotFile;

/** Hands each ordered batch to the state machines, and tells whoever proposed it on this member. Used on the loop. */
public record Delivery(
        ReplicaLoop loop, Applier applier, Submitter submitter, Controls controls, EarlyCommit earlyCommit)
        implements Sequencer.Receiver {
    @Override
    public void deliver(Entry entry) {
        long position = entry.positionBefore();
        for (int index = 0; index < entry.batches().size(); index++) {
            Batch batch = entry.batches().get(index);
            BatchId id = batch.id();
            boolean accepted = entry.accepted().get(index);
            if (Control.isControl(id)) {
                controls.decided(id, accepted);
            } else if (accepted) {
                applier.apply(batch, entry.slot(), position, submitter.isOwn(id) ? submitter.accepted(id) : null);
                earlyCommit.tookEffect(id);
                position += CommandList.count(batch.body());
            } else {
                submitter.dropped(id);
                loop.count("batch.dropped");
            }
        }
    }

    @Override
    public void restore(SnapshotFile file, long position) {
        applier.restore(file, position);
        submitter.snapshotInstalled();
        earlyCommit.snapshotInstalled();
    }
}
