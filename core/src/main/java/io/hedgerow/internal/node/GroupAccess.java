package io.hedgerow.internal.node;

import io.hedgerow.api.Consistency;
import io.hedgerow.internal.client.ClientPort;
import io.hedgerow.internal.client.RelayedGroups;
import io.hedgerow.internal.client.ServedNode;
import io.hedgerow.internal.client.Whereabouts;
import io.hedgerow.internal.client.protocol.Replicas;
import io.hedgerow.internal.client.tunnel.Tunnels;
import io.hedgerow.internal.cluster.HostedGroups;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.group.ServedGroup;
import io.hedgerow.internal.group.SnapshotExport;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.shared.Topic;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gives users and clients their way to each group: this member's replica for a group that is everywhere, and the
 * {@link RelayedGroups} for one that is placed or that this member does not hold. Any thread may use it, except to stop it.
 */
final class GroupAccess implements Whereabouts, HostedGroups.Watcher {
    final RelayedGroups relay;
    private final DirectoryView directory;
    private final HostedGroups groups;
    private final Mesh mesh;
    private final GroupHandle.Homes homes;
    private final Environment environment;
    private final ClientPort port;

    GroupAccess(
            NodeSettings settings,
            Environment environment,
            DirectoryView directory,
            HostedGroups groups,
            Mesh mesh,
            GroupHandle.Homes homes) {
        this.environment = environment;
        this.directory = directory;
        this.groups = groups;
        this.mesh = mesh;
        this.homes = homes;
        Tunnels tunnels = new Tunnels(mesh, environment.loop(), environment.random()::nextLong);
        mesh.listen(Topic.RELAY, tunnels);
        port = new ClientPort(environment.loop(), settings.limits().maxCommandBytes());
        tunnels.listen(settings.name(), port::accept);
        relay = new RelayedGroups(settings.name(), this, tunnels, directory::clusterId, environment, settings.limits());
        groups.watch(this);
    }

    /** Begins to take the calls of the other members, and this one's own. */
    void serve(ServedNode node) {
        port.serve(node, true);
    }

    /** A host that was promoted goes on relaying, since a command that took the short way could overtake earlier ones. */
    ServedGroup open(Definition group) {
        LocalGroup local = groups.byId(group.id());
        if (local == null || group.isPlaced() || relay.hasOpened(group.id())) return relay.open(group);
        return new GroupHandle(local, homes);
    }

    @Nullable
    ServedGroup open(long id) {
        Definition group = directory.isReplayed() ? directory.group(id) : null;
        return group == null ? null : open(group);
    }

    /** Waits until each group is as fresh as demanded, and gives what copies its state into a backup. It blocks. */
    List<Backup.Source> backupSources(List<Definition> saved, Consistency consistency) {
        List<Backup.Source> sources = new ArrayList<>();
        for (Definition group : saved) {
            long position = consistency == Consistency.STALE ? 0 : environment.await(barrier(group, consistency));
            sources.add(new Backup.Source(group, out -> export(group, position, out)));
        }
        return sources;
    }

    /** The preferred leader comes first, which saves a hop, and those that are down or still copying come last. */
    @Override
    public @Nullable Replicas replicasOf(long id) {
        Definition group = directory.group(id);
        if (group == null) return null;
        Plan plan = directory.planOf(group);
        List<Long> members = new ArrayList<>(plan.voters());
        if (!members.isEmpty()) Collections.rotate(members, (int) -(id % members.size()));
        members.sort(Comparator.comparing(member ->
                directory.isAbsent(member) || member == group.assignment().newcomer()));
        return new Replicas(
                plan.version(),
                members.stream()
                        .map(member -> mesh.peers().nameOf(member, null))
                        .toList());
    }

    @Override
    public @Nullable GroupHandle ownReplica(long id) {
        LocalGroup local = id == Definition.DIRECTORY ? null : groups.byId(id);
        return local == null ? null : new GroupHandle(local, homes);
    }

    @Override
    public boolean serves(long id) {
        LocalGroup local = id == Definition.DIRECTORY ? null : groups.byId(id);
        return local != null && local.isAdmitted();
    }

    @Override
    public void changed(Definition group) {
        relay.moved(group.id());
    }

    @Override
    public void deleted(Definition group) {
        relay.forget(group.id());
    }

    private CompletableFuture<Long> barrier(Definition group, Consistency consistency) {
        LocalGroup local = groups.byId(group.id());
        return local == null || group.isPlaced()
                ? relay.barrier(group, consistency)
                : new GroupHandle(local).barrier(consistency);
    }

    private long export(Definition group, long leastPosition, DataOutputStream out) throws IOException {
        LocalGroup local = groups.byId(group.id());
        if (local == null || (group.isPlaced() && !local.isAdmitted())) return relay.export(group, leastPosition, out);
        // Another member's replica may have answered the barrier.
        if (leastPosition > 0) environment.await(new GroupHandle(local).barrier(Consistency.atLeast(leastPosition)));
        return SnapshotExport.write(local, out);
    }
}
