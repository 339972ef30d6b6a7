package io.hedgerow.internal.node;

import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.cluster.HostedGroups;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.group.Services;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.GroupRecovery;
import io.hedgerow.internal.storage.SnapshotStore;
import java.util.List;
import java.util.function.Supplier;

/** Starts replicas with what all of a node's groups share. It belongs to the loop. */
final class GroupFactory implements HostedGroups.Factory {
    private final Services services;
    private final GroupRecovery recovery;

    GroupFactory(Services services, GroupRecovery recovery) {
        this.services = services;
        this.recovery = recovery;
    }

    @Override
    public LocalGroup start(
            Definition definition, GroupLog log, List<Long> snapshots, List<Supplier<StateMachine>> machines) {
        return new LocalGroup(services, definition, log, snapshots, machines);
    }

    @Override
    public GroupLog blankLog(long group, boolean youngerThanLoss) {
        return recovery.blank(group, services.journal(), services.capacity().undecided, youngerThanLoss);
    }

    @Override
    public boolean hasUnknownLoss() {
        return recovery.hasUnknownLoss();
    }

    @Override
    public void deleteSnapshot(long group, long slot) {
        SnapshotStore.of(group, services.environment()).delete(slot);
    }
}
