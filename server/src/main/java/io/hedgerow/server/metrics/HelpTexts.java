package io.hedgerow.server.metrics;

import static java.util.Map.entry;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.config.MeterFilter;
import java.util.Map;

/** Describes the meters that reach the registry through a sink, which takes only names. */
final class HelpTexts implements MeterFilter {
    private static final Map<String, String> BY_NAME = Map.ofEntries(
            entry("hedgerow.calls.overloaded", "Calls that the node rejected because it had too much to do."),
            entry("hedgerow.commands.applied", "Commands that this member has applied."),
            entry(
                    "hedgerow.commands.failed",
                    "Commands taken by this member that timed out, or were cut short by a stop."),
            entry("hedgerow.commands.pending", "Commands taken by this member that have no answer yet."),
            entry("hedgerow.events", "Things that happen now and then, such as takeovers, repairs and snapshots."),
            entry("hedgerow.format.level", "The format level of the cluster."),
            entry("hedgerow.format.level.attainable", "The format level that every member offers."),
            entry("hedgerow.group.halted", "1 while this member's replica of the group rejects all calls."),
            entry("hedgerow.groups.degraded", "Replicas on this member that run on half of their voters."),
            entry("hedgerow.leader.changes", "Leaders that this member has seen take office."),
            entry("hedgerow.log.bytes", "The size of the log on disk."),
            entry("hedgerow.memory.bytes", "The heap that the node holds for commands on their way, by use."),
            entry("hedgerow.peer.lag.slots", "How far another member was behind this one when last heard."),
            entry("hedgerow.peer.ping", "How long another member took to answer a ping."),
            entry("hedgerow.peer.queued.bytes", "What waits to be sent to another member."),
            entry("hedgerow.peer.reachable", "1 while the link to another member works both ways."),
            entry("hedgerow.peer.received.bytes", "What another member has sent to this one."),
            entry("hedgerow.peer.round_trip.nanos", "The distance to another member, without waits in queues."),
            entry("hedgerow.peer.sent.bytes", "What this member has sent to another."),
            entry("hedgerow.peer.sync.nanos", "How long another member says that its syncs take."),
            entry(
                    "hedgerow.peer.unsent",
                    "Sends to another member that were dropped at a full queue, and pings that had no working link."),
            entry("hedgerow.placement.moving", "Groups of which a replica or a vote is on its way to another member."),
            entry("hedgerow.placement.no_majority", "Groups of which too few voters are up to decide anything."),
            entry("hedgerow.placement.short", "Groups of which fewer voters are up than there should be."),
            entry("hedgerow.server.calls", "How long calls with one response took."),
            entry("hedgerow.server.memory.bytes", "The heap that the server holds for clients and leases, by use."),
            entry("hedgerow.step", "How long each step of a command's way took."),
            entry("hedgerow.store.alarm", "1 while the NOSPACE alarm is raised."),
            entry("hedgerow.store.bytes", "The size of the store, as the quota counts it."),
            entry("hedgerow.store.compacted.revision", "The revision up to which history has been compacted."),
            entry("hedgerow.store.keys", "The number of keys."),
            entry("hedgerow.store.quota.bytes", "The size at which the store refuses to grow."),
            entry("hedgerow.store.revision", "The revision that this member has reached."),
            entry("hedgerow.work", "Batches, records, messages and steps that the node has handled."));

    @Override
    public Meter.Id map(Meter.Id id) {
        return new Meter.Id(
                id.getName(), Tags.of(id.getTags()), id.getBaseUnit(), BY_NAME.get(id.getName()), id.getType());
    }
}
