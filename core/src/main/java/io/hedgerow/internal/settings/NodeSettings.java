package io.hedgerow.internal.settings;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.spi.MetricsSink;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What a node is told when it starts.
 *
 * @param clientAddress where remote clients are told to reach it; empty if it has no client port
 * @param peers addresses by name: the founders, this node among them, or for a joiner any members. After the first
 *     start they only add to the addresses that the node knows.
 * @param joining whether an empty node only ever joins, and never founds
 * @param machines by name, what makes a state machine for the group whose name it is given
 * @param groups those that the node creates if they do not exist
 * @param protectedGroups by name, what each group holds that the node neither deletes nor creates a second time
 * @param replaceAfterNanos how long a member must be unheard before an empty node of its name takes its place
 * @param clusterToken what tells this cluster from another whose members have the same names; may be empty
 * @param newestLevel the highest format level to offer; the simulator lowers it to stand in for an older release
 * @param zone empty if it has none
 * @param repairAfterNanos how long a member must be unheard before its replicas of placed groups are rebuilt elsewhere
 */
public record NodeSettings(
        String name,
        String listenAddress,
        String advertisedAddress,
        String clientAddress,
        Map<String, String> peers,
        boolean joining,
        Map<String, Function<String, StateMachine>> machines,
        Map<String, GroupOptions> groups,
        Map<String, String> protectedGroups,
        Limits limits,
        Tuning tuning,
        Sharding sharding,
        long replaceAfterNanos,
        String clusterToken,
        int newestLevel,
        MetricsSink metrics,
        String zone,
        boolean witness,
        long repairAfterNanos) {
    /** The names with which an empty node would found a cluster, sorted; none if it only joins. */
    public List<String> founders() {
        return joining ? List.of() : peers.keySet().stream().sorted().toList();
    }
}
