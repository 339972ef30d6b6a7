package io.hedgerow.sim.internal.run.setup;

import io.hedgerow.api.Protocol;
import io.hedgerow.sim.ClusterBuilder;
import java.time.Duration;
import java.util.List;

/**
 * What a seed decides before its run begins. Limits are small and vary widely, so that paths which are rare in
 * production are common here.
 *
 * @param latency the typical one-way delay, to which faults scale their timing
 * @param duels whether the run sets one leader after another against the rest, with quick elections
 * @param serial whether a group may run Rabia, which decides one batch at a time
 */
public record Settings(
        Layout layout,
        Duration latency,
        Duration electionTimeout,
        Duration stormLength,
        boolean duels,
        boolean serial) {
    public static Settings draw(Dice dice, List<Protocol> protocols) {
        Duration latency = dice.micros(50, 20_000);
        boolean duels = dice.percent(30);
        Duration electionTimeout =
                (duels ? dice.millis(30, 150) : dice.millis(100, 700)).plus(latency.multipliedBy(10));
        Layout layout = Layout.draw(dice, protocols);
        boolean serial = layout.usable(protocols).contains(Protocol.RABIA);
        return new Settings(layout, latency, electionTimeout, dice.millis(2_000, 7_000), duels, serial);
    }

    public int founders() {
        return layout.founders();
    }

    public void applyTo(ClusterBuilder builder, Dice dice) {
        layout.applyTo(builder);
        // An election takes several syncs, so no leader could be elected on a disk that is nearly as slow as the
        // timeout.
        Duration sync = dice.micros(50, duels ? 1_500 : 10_000);
        // Rabia's slots take three delays and three syncs each. With tiny batches or short calls, the storm's backlog
        // would outlast the finale, and no call could wait for the slots of the other members' batches.
        Duration slot = serial ? latency.plus(sync).multipliedBy(3) : Duration.ZERO;
        long leastCommands = slot.toMillis() / 4;
        builder.allowTinyLimits()
                .randomShards(4)
                .loopBatches((int) dice.scale(1, 64))
                .electionTimeout(electionTimeout)
                .agreeOnIds(dice.percent(70))
                .callTimeout(dice.millis(700, 10_000).plus(slot.multipliedBy(4L * founders())))
                .replaceAfter(dice.millis(300, 2_000))
                .repairAfter(dice.millis(200, 3_000))
                .memoryBudget(dice.scale(32 << 10, 16 << 20))
                .batchLimits((int) Math.max(leastCommands, dice.scale(1, 100)), (int)
                        Math.max(leastCommands << 10, dice.scale(100, 64 << 10)))
                .segmentBytes(4096 * (int) dice.scale(1, 32))
                .snapshotAfterBytes(dice.scale(2 << 10, 200 << 10))
                .retention(dice.scale(5, 2000), dice.millis(1_000, 100_000), dice.scale(16 << 10, 2 << 20))
                .catchUp(dice.scale(100 << 10, 100 << 20), (int) dice.scale(400, 32 << 10));
        if (dice.percent(30)) builder.hedgingDelay(dice.micros(10, 200_000));
        boolean splitting = dice.percent(20);
        builder.eachLink(link -> link.delay(vary(latency, dice))
                .jitter(latency.dividedBy(dice.scale(1, 20)))
                .split(splitting ? 0.1 : 0));
        builder.eachComputer(computer -> {
            computer.threadDelay(dice.micros(5, 300)).bandwidth(dice.scale(1 << 20, 1 << 30));
            computer.disk().syncLatency(vary(sync, dice));
        });
    }

    private static Duration vary(Duration typical, Dice dice) {
        return typical.multipliedBy(dice.scale(50, 200)).dividedBy(100);
    }
}
