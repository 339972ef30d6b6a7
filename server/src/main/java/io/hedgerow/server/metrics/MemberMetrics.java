package io.hedgerow.server.metrics;

import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Member;
import io.hedgerow.kv.Summary;
import io.hedgerow.server.etcd.Backend;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the member's state, its store and its links into one scrape, under etcd's names where the meaning is etcd's. */
record MemberMetrics(NodeMeters meters, Families out) {
    /** The state of a member that has no status to give. */
    private static final String UNAVAILABLE = "UNAVAILABLE";

    /** The member is null while it is starting, stopped or stuck. */
    void report(@Nullable MemberView member) {
        String leader = member == null ? "" : member.api().leaderGuard().leader(member.status());
        out.gauge("etcd_server_has_leader", "1 while this member knows a leader and can get a majority's answer.")
                .add(bit(!leader.isEmpty()));
        out.gauge("etcd_server_version", "The release of etcd whose behaviour is followed.")
                .add(1, "server_version", Backend.ETCD_VERSION);
        state(member == null ? UNAVAILABLE : member.status().state().name());
        consensus();
        if (member == null) return;

        Backend backend = member.backend();
        List<Member> members = backend.cluster().members();
        members.stream().filter(each -> each.id() == backend.memberId()).forEach(self -> role(self, leader));
        links(
                backend.memberId(),
                members.stream().filter(each -> each.id() != backend.memberId()).toList());
        out.counter(
                        "etcd_server_proposals_committed_total",
                        "The position up to which commands are known here to be decided.")
                .add(member.status().decidedPosition());
        out.counter("etcd_server_proposals_applied_total", "The position up to which this member has applied commands.")
                .add(member.status().appliedPosition());
        store(backend.store().localSummary(), backend.store().quota());
    }

    private void state(String current) {
        var states = out.gauge("hedgerow_server_state", "1 for the state that this member is in.");
        for (GroupStatus.State state : GroupStatus.State.values())
            states.add(bit(state.name().equals(current)), "state", state.name());
        states.add(bit(current.equals(UNAVAILABLE)), "state", UNAVAILABLE);
    }

    private void consensus() {
        out.counter(
                        "etcd_server_leader_changes_seen_total",
                        "Leaders that this member has seen take office, other than on trial.")
                .add(meters.count("hedgerow.leader.changes"));
        out.counter(
                        "etcd_server_proposals_failed_total",
                        "Writes taken by this member that timed out, or were cut short by a stop.")
                .add(meters.count("hedgerow.commands.failed"));
        out.gauge("etcd_server_proposals_pending", "Writes taken by this member that have no answer yet.")
                .add(meters.value("hedgerow.commands.pending"));
        var syncs = out.histogram(
                "etcd_disk_wal_fsync_duration_seconds",
                "How long it took to write a group of records to the log and sync it.");
        var steps = out.histogram("hedgerow_step_duration_seconds", "How long each step of a command's way took.");
        meters.steps().forEach((step, durations) -> {
            steps.add(durations, "step", step);
            if (step.equals("sync")) syncs.add(durations);
        });
    }

    private void role(Member self, String leader) {
        out.gauge("etcd_server_id", "1, labelled with this member's id.")
                .add(1, "server_id", Long.toHexString(self.id()));
        out.gauge("etcd_server_is_leader", "1 while this member leads.")
                .add(bit(self.name().equals(leader)));
        out.gauge("etcd_server_is_learner", "1 while this member is a learner.")
                .add(bit(self.role() == Member.Role.LEARNER));
    }

    private void links(long self, List<Member> others) {
        var active = out.gauge("etcd_network_active_peers", "1 while the link to another member works both ways.");
        var pings = out.histogram(
                "etcd_network_peer_round_trip_time_seconds", "How long another member took to answer a ping.");
        var sent = out.counter("etcd_network_peer_sent_bytes_total", "What this member has sent to another.");
        var received =
                out.counter("etcd_network_peer_received_bytes_total", "What another member has sent to this one.");
        var unsent = out.counter(
                "etcd_network_peer_sent_failures_total",
                "Sends to another member that were dropped at a full queue, and pings that had no working link.");
        for (Member other : others) {
            String id = Long.toHexString(other.id());
            active.add(bit(other.reachable()), "Local", Long.toHexString(self), "Remote", id);
            meters.pingsOf(other.name()).ifPresent(durations -> pings.add(durations, "To", id));
            sent.add(meters.count("hedgerow.peer.sent.bytes", "member", other.name()), "To", id);
            received.add(meters.count("hedgerow.peer.received.bytes", "member", other.name()), "From", id);
            unsent.add(meters.count("hedgerow.peer.unsent", "member", other.name()), "To", id);
        }
    }

    private void store(Summary store, long quota) {
        out.gauge("etcd_server_quota_backend_bytes", "The size at which the store refuses to grow.")
                .add(quota);
        out.gauge("etcd_mvcc_db_total_size_in_bytes", "The size of the store, as the quota counts it.")
                .add(store.bytes());
        out.gauge(
                        "etcd_mvcc_db_total_size_in_use_in_bytes",
                        "The same as the total size, since a compaction frees the quota at once.")
                .add(store.bytes());
        out.gauge("etcd_debugging_mvcc_keys_total", "The number of keys.").add(store.keyCount());
        out.gauge("etcd_debugging_mvcc_current_revision", "The revision that this member has reached.")
                .add(store.revision());
        out.gauge("etcd_debugging_mvcc_compact_revision", "The revision up to which history has been compacted.")
                .add(store.compactedRevision());
    }

    private static long bit(boolean set) {
        return set ? 1 : 0;
    }
}
