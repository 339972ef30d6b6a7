package io.hedgerow.lab.bench;

import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Node;
import io.hedgerow.lab.load.KeyValueMachine;
import io.hedgerow.lab.load.Target;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.lab.local.Loopback;
import io.hedgerow.lab.local.Workspace;
import io.hedgerow.spi.MetricsSink;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;

/** Sends each command to the leader of the group that its key falls in. */
final class HedgerowTarget implements Target {
    private final Map<String, List<Group>> groupsByMember;
    private final Map<String, Map<String, KeyValueMachine>> machinesByMember;
    private final int replicas;
    private final Group[] aimedAt;
    private List<String> leaders = List.of();

    private HedgerowTarget(
            Map<String, List<Group>> groupsByMember,
            Map<String, Map<String, KeyValueMachine>> machinesByMember,
            int replicas) {
        this.groupsByMember = groupsByMember;
        this.machinesByMember = machinesByMember;
        this.replicas = replicas;
        aimedAt = groupsByMember.values().iterator().next().toArray(Group[]::new);
    }

    /** As many members as a group has replicas found the cluster, and any others join it as hosts. */
    static HedgerowTarget start(Workspace workspace, Bench bench, MetricsSink metrics) throws IOException {
        List<String> names = LocalCluster.names(bench.members().orElse(bench.replicas()));
        Map<String, Map<String, KeyValueMachine>> machinesByMember = new HashMap<>();
        BiConsumer<Integer, NodeBuilder> settings = (member, builder) -> {
            Map<String, KeyValueMachine> machines = new ConcurrentHashMap<>();
            machinesByMember.put(names.get(member), machines);
            bench.settings().accept(builder.metrics(metrics));
            builder.stateMachinePerGroup(LocalCluster.MACHINE, group -> {
                KeyValueMachine machine = new KeyValueMachine();
                machines.put(group, machine);
                return machine;
            });
        };
        Map<String, String> founders = new TreeMap<>(Loopback.addresses(names));
        Map<String, String> hosts = new TreeMap<>();
        for (String host : names.subList(bench.replicas(), names.size())) hosts.put(host, founders.remove(host));
        LocalCluster cluster = LocalCluster.start(workspace, founders, settings).withHosts(workspace, hosts, settings);

        GroupOptions everywhere = GroupOptions.of(LocalCluster.MACHINE).withProtocol(bench.protocol());
        GroupOptions options = bench.members().isPresent() ? everywhere.withReplicas(bench.replicas()) : everywhere;
        Map<String, List<Group>> groupsByMember = new LinkedHashMap<>();
        for (Node node : cluster.nodes())
            groupsByMember.put(node.name(), LocalCluster.groups(node, bench.groups(), options));
        return new HedgerowTarget(groupsByMember, machinesByMember, bench.replicas());
    }

    @Override
    public void aimAtLeader() {
        // A group that can answer a linearizable read has finished electing.
        LocalCluster.forEach(List.of(aimedAt), group -> group.barrier(Consistency.LINEARIZABLE));
        leaders = presentLeaders();
        for (int group = 0; group < aimedAt.length; group++) {
            List<Group> atLeader = groupsByMember.get(leaders.get(group));
            if (atLeader != null) aimedAt[group] = atLeader.get(group);
        }
    }

    @Override
    public boolean leaderKept() {
        return presentLeaders().equals(leaders);
    }

    @Override
    public void submit(byte[] command, Completion completion) {
        Group group = aimedAt[aimedAt.length == 1 ? 0 : Workload.keyOf(command) % aimedAt.length];
        group.submit(command).whenComplete((result, failure) -> completion.ended(failure == null));
    }

    /** The first total is that of each group's first voter, and so on. A voter without a machine has applied nothing. */
    @Override
    public List<Long> applied() {
        long[] totals = new long[replicas];
        for (GroupStatus status : LocalCluster.forEach(List.of(aimedAt), Group::status)) {
            for (int index = 0; index < Math.min(replicas, status.voters().size()); index++) {
                KeyValueMachine machine = machinesByMember
                        .getOrDefault(status.voters().get(index), Map.of())
                        .get(status.name());
                if (machine != null) totals[index] += machine.applied();
            }
        }
        return LongStream.of(totals).boxed().toList();
    }

    private List<String> presentLeaders() {
        return LocalCluster.forEach(List.of(aimedAt), group -> group.status().thenApply(GroupStatus::leader));
    }
}
