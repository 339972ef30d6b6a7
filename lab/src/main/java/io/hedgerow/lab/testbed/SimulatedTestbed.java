package io.hedgerow.lab.testbed;

import io.hedgerow.api.Group;
import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Computer;
import java.time.Duration;
import java.util.List;

/** Whole nodes in simulated time. The same setup and seed give the same run. */
public final class SimulatedTestbed implements Testbed {
    private static final int JITTER_DIVISOR = 100;
    // Simulated files live in the heap.
    private static final int KEPT_LOG_BYTES = 16 << 20;

    private final Setup setup;
    private final SimulatedCluster cluster;
    private final List<SimulatedMember> members;
    private final List<Group> groups;

    public SimulatedTestbed(Setup setup, long seed) {
        this.setup = setup;
        ClusterBuilder builder = SimulatedCluster.withSeed(seed)
                .members(setup.sites().size())
                .stateMachine(LocalCluster.MACHINE, setup.machine(CountingMachine::new))
                .agreeOnIds(setup.agreeOnIds())
                .snapshotAfterBytes(KEPT_LOG_BYTES)
                .retention(Long.MAX_VALUE, Duration.ofDays(1), KEPT_LOG_BYTES)
                .eachComputer(computer -> equip(computer, Hardware.STANDARD));
        setup.applyPatience(builder::hedgingDelay, builder::electionTimeout);
        // The links are slowed only once the group exists: a timeout far below the round trip might never found it.
        cluster = builder.build();
        members = cluster.members();
        for (int member = 0; member < members.size(); member++) {
            setup.layout().zoneOf(member).ifPresent(members.get(member)::zone);
        }
        cluster.startAll();
        cluster.createGroup(GROUP, setup.groupOptions());
        groups = members.stream().map(member -> member.group(GROUP)).toList();
        for (int member = 0; member < members.size(); member++) delaySends(member, Duration.ZERO);
    }

    private static void equip(Computer computer, Hardware hardware) {
        computer.processorCost(hardware.perTransfer(), hardware.nanosPerByte()).bandwidth(hardware.bytesPerSecond());
        computer.disk().syncLatency(hardware.sync());
    }

    @Override
    public List<Group> members() {
        return groups;
    }

    @Override
    public long now() {
        return cluster.nanoTime();
    }

    @Override
    public void advanceTo(long time) {
        if (time > now()) cluster.runFor(Duration.ofNanos(time - now()));
    }

    @Override
    public void delaySends(int member, Duration extra) {
        for (int to = 0; to < members.size(); to++) {
            if (to == member) continue;
            Duration oneWay = Duration.ofNanos(Sites.oneWayNanos(setup.sites(), member, to));
            cluster.link(members.get(member).name(), members.get(to).name())
                    .delay(oneWay.plus(extra))
                    .jitter(oneWay.dividedBy(JITTER_DIVISOR));
        }
    }

    @Override
    public void slowDown(int member, double factor) {
        equip(members.get(member).computer(), Hardware.STANDARD.slowedBy(factor));
    }

    @Override
    public void kill(int member) {
        members.get(member).kill();
    }

    @Override
    public void silence(int member) {
        members.get(member).crash();
    }

    @Override
    public long bytesSent(int member) {
        return members.get(member).computer().bytesSent();
    }

    @Override
    public long count(String event) {
        return members.stream()
                .mapToLong(member -> member.meters().count(event))
                .sum();
    }

    @Override
    public void close() {}
}
