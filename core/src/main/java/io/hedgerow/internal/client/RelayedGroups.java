package io.hedgerow.internal.client;

import io.hedgerow.api.Consistency;
import io.hedgerow.internal.client.protocol.Codecs;
import io.hedgerow.internal.client.protocol.GroupInfo;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.client.protocol.Replicas;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.group.ServedGroup;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.spi.MetricsSink;
import io.hedgerow.spi.Transport;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * A member's calls on placed groups. It makes them as a remote client does, with numbered commands, even while it has a
 * replica itself. So they apply once and in order wherever the group moves meanwhile, and a replica can be dropped under
 * calls that are open. It belongs to the node's loop, except where a method says otherwise.
 */
public final class RelayedGroups {
    private record Opened(RemoteGroup handle, PlacedMaster master) {}

    private final String self;
    private final Whereabouts whereabouts;
    private final LongSupplier clusterId;
    private final Environment environment;
    private final CallTracker tracker;
    private final DirectLines lines;
    private final AtomicLong lastExport = new AtomicLong();

    /** By id, so that all handles on a group share one session and one order. */
    private final Map<Long, Opened> opened = new ConcurrentHashMap<>();

    /** {@code transport} leads to the other members, and to this one, by name. */
    public RelayedGroups(
            String self,
            Whereabouts whereabouts,
            Transport transport,
            LongSupplier clusterId,
            Environment environment,
            Limits limits) {
        this.self = self;
        this.whereabouts = whereabouts;
        this.clusterId = clusterId;
        this.environment = environment;
        // Apart from the budget of this member's replicas: calls that had spent that could never be served here.
        CallTracker.Allowance allowance = new CallTracker.Allowance(
                "the node's memory budget for calls on placed groups",
                limits.callTimeoutNanos(),
                limits.memoryBytes() / 2,
                limits.maxCommandBytes());
        tracker = new CallTracker(allowance, environment.loop(), environment.callbacks());
        lines = new DirectLines(tracker, transport, clusterId, name -> name);
    }

    public void addGauges(MetricsSink metrics) {
        metrics.gauge("hedgerow.memory.bytes", tracker::openBytes, "use", "relayed");
    }

    /** The handle on a group that is placed, or of which this member holds no replica. For any thread. */
    public ServedGroup open(Definition group) {
        return opened.computeIfAbsent(group.id(), id -> open(infoOf(group))).handle;
    }

    /** Whether a handle on the group has been given out. For any thread. */
    public boolean hasOpened(long group) {
        return opened.containsKey(group);
    }

    /** A barrier that any replica may answer, even if this member has one. For any thread. */
    public CompletableFuture<Long> barrier(Definition group, Consistency consistency) {
        GroupInfo info = infoOf(group);
        return new Caller(tracker, route(info, false))
                .call(Op.BARRIER, 0, out -> Codecs.writeConsistency(consistency, info.address(out)), Decoder::varint);
    }

    /** As {@link SnapshotExport#write}, from another member's replica. It blocks, on the thread of the user who asked. */
    public long export(Definition group, long leastPosition, DataOutputStream out) throws IOException {
        GroupInfo info = infoOf(group);
        return new RemoteExport(info, route(info, false), tracker, lastExport.incrementAndGet(), leastPosition)
                .writeTo(out, environment);
    }

    /** Takes in that this member may have gained or lost its replica of a group. */
    public void moved(long group) {
        Opened known = opened.get(group);
        if (known != null) known.master.watchOwnReplica();
    }

    /** Lets go of a group that was deleted. */
    public void forget(long group) {
        opened.remove(group);
    }

    /** Ends every call, and refuses later ones. */
    public void stop(String why) {
        tracker.close(why);
        lines.close();
    }

    /** The same once the fuse has blown. */
    public void abandon(String why) {
        tracker.abandon(why);
    }

    private Opened open(GroupInfo info) {
        Caller caller = new Caller(tracker, route(info, true));
        RemoteMaster asked = new RemoteMaster(info, caller, () -> !whereabouts.serves(info.id()));
        PlacedMaster master = new PlacedMaster(info.id(), whereabouts, asked, tracker);
        return new Opened(new RemoteGroup(clusterId.getAsLong(), info, caller, master::followed), master);
    }

    private MemberRoute route(GroupInfo info, boolean waitsForOwnReplica) {
        return new MemberRoute(info, self, whereabouts, lines, tracker.loop(), waitsForOwnReplica);
    }

    private static GroupInfo infoOf(Definition group) {
        return new GroupInfo(group.id(), group.name(), group.options(), Optional.empty(), Replicas.NONE);
    }
}
