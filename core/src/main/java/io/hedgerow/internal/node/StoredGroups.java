package io.hedgerow.internal.node;

import io.hedgerow.internal.checkpoint.Checkpoints;
import io.hedgerow.internal.cluster.HostedGroups;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.shard.Shards;
import io.hedgerow.internal.shared.Budget;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.GroupRecovery;
import io.hedgerow.internal.storage.SnapshotStore;
import java.util.List;

/** What recovery found of a node's groups. It belongs to the node's loop. */
record StoredGroups(GroupRecovery recovery, Shards shards, Budget undecided, Environment environment)
        implements HostedGroups.Stored {
    @Override
    public GroupLog blankLog(long group) {
        return recovery.blank(group, shards.journalOf(group), undecided);
    }

    @Override
    public boolean hasUnknownLoss() {
        return recovery.hasUnknownLoss();
    }

    @Override
    public void deleteSnapshots(long group, List<Long> slots) {
        SnapshotStore store = SnapshotStore.of(group, environment);
        slots.forEach(store::delete);
        store.writer().execute(new Checkpoints(store.disk(), group)::deleteAll);
    }

    @Override
    public void deleteFiles(long group, Runnable then) {
        SnapshotStore store = SnapshotStore.of(group, environment);
        store.writer().execute(() -> {
            Checkpoints folders = new Checkpoints(store.disk(), group);
            folders.sweep(Long.MAX_VALUE, true);
            folders.deleteAll();
            then.run();
        });
    }

    @Override
    public void noteYoungerFrom(long group) {
        recovery.noteYoungerFrom(group, shards.journalOf(Definition.DIRECTORY));
    }
}
