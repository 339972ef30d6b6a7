package io.hedgerow.lab.bench;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.lab.load.KeyValueMachine;
import io.hedgerow.lab.load.Target;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.lab.local.Loopback;
import io.hedgerow.lab.local.Workspace;
import io.hedgerow.spi.MetricsSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Sends each command to the leader of the group that its key falls in. */
final class HedgerowTarget implements Target {
    private final Map<String, List<Group>> groupsByMember;
    private final List<Map<String, KeyValueMachine>> machinesByMember;
    private final Group[] aimedAt;
    private List<String> leaders = List.of();

    private HedgerowTarget(
            Map<String, List<Group>> groupsByMember, List<Map<String, KeyValueMachine>> machinesByMember) {
        this.groupsByMember = groupsByMember;
        this.machinesByMember = machinesByMember;
        aimedAt = groupsByMember.values().iterator().next().toArray(Group[]::new);
    }

    static HedgerowTarget start(Workspace workspace, Bench bench, MetricsSink metrics) throws IOException {
        List<Map<String, KeyValueMachine>> machinesByMember = new ArrayList<>();
        Map<String, String> addresses = Loopback.addresses(LocalCluster.names(bench.replicas()));
        LocalCluster cluster = LocalCluster.start(workspace, addresses, (member, builder) -> {
            Map<String, KeyValueMachine> machines = new ConcurrentHashMap<>();
            machinesByMember.add(machines);
            bench.settings().accept(builder.metrics(metrics));
            builder.stateMachinePerGroup(LocalCluster.MACHINE, group -> {
                KeyValueMachine machine = new KeyValueMachine();
                machines.put(group, machine);
                return machine;
            });
        });
        Map<String, List<Group>> groupsByMember = new LinkedHashMap<>();
        cluster.nodes()
                .forEach(node ->
                        groupsByMember.put(node.name(), LocalCluster.groups(node, bench.groups(), bench.protocol())));
        return new HedgerowTarget(groupsByMember, machinesByMember);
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

    @Override
    public List<Long> applied() {
        return machinesByMember.stream()
                .map(machines -> machines.values().stream()
                        .mapToLong(KeyValueMachine::applied)
                        .sum())
                .toList();
    }

    private List<String> presentLeaders() {
        return LocalCluster.forEach(List.of(aimedAt), group -> group.status().thenApply(GroupStatus::leader));
    }
}
