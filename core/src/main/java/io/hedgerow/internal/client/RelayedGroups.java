package io.hedgerow.internal.client;

import io.hedgerow.internal.client.protocol.GroupInfo;
import io.hedgerow.internal.client.protocol.Replicas;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.group.ServedGroup;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.spi.MetricsSink;
import io.hedgerow.spi.Transport;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * A member's calls on placed groups. It makes them as a remote client does, with numbered commands, even while it has a
 * replica itself. So they apply once and in order wherever the group moves meanwhile, and a replica can be dropped under
 * calls that are open. It belongs to the node's loop, except where a method says otherwise.
 */
public final class RelayedGroups {
    /** A group's handle, and what it stands on. */
    private record Opened(RemoteGroup handle, GroupInfo info, MemberRoute route) {}

    private final String self;
    private final Whereabouts whereabouts;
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
        return openedFor(group).handle;
    }

    /** Whether a handle on the group has been given out. For any thread. */
    public boolean hasOpened(long group) {
        return opened.containsKey(group);
    }

    /** As {@link SnapshotExport#write}, from another member's replica. It blocks, on the thread of the user who asked. */
    public long export(Definition group, long leastPosition, DataOutputStream out) throws IOException {
        Opened source = openedFor(group);
        return new RemoteExport(source.info, source.route, tracker, lastExport.incrementAndGet(), leastPosition)
                .writeTo(out, environment);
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

    private Opened openedFor(Definition group) {
        return opened.computeIfAbsent(group.id(), id -> {
            GroupInfo info = new GroupInfo(id, group.name(), group.options(), Optional.empty(), Replicas.NONE);
            MemberRoute route = new MemberRoute(info, self, whereabouts, lines, tracker.loop());
            Caller caller = new Caller(tracker, route);
            PlacedMaster master = new PlacedMaster(id, whereabouts, new RemoteMaster(info, caller), tracker);
            return new Opened(new RemoteGroup(info, caller, master::followed), info, route);
        });
    }
}
