package io.hedgerow.sim.scenario;

import static io.hedgerow.sim.scenario.ZonedScript.THREE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Disk;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/**
 * Sends one group back and forth between two zones amid faults, so that members drop it and hold it again far more often
 * than in a random run. {@code -Dchurn.seeds} says how many stories to play.
 */
class PlacementChurnTest {
    private static final int ROUNDS = 40;

    @Test
    void aGroupThatKeepsMovingAmidFaultsLosesNothingAndComesToRest() {
        int first = Integer.getInteger("churn.firstSeed", 1);
        for (int seed = first; seed < first + Integer.getInteger("churn.seeds", 1); seed++) {
            try {
                play(seed);
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError("seed " + seed + ": " + failure, failure);
            }
        }
    }

    private static void play(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 x4 y1 y2 y3", builder -> {
            builder.allowTinyLimits()
                    .repairAfter(ofMillis(random.nextInt(2000)))
                    .randomShards(3);
            if (random.nextBoolean()) Script.shortLog(builder);
        });
        GroupOptions options = THREE.withHome("x").withProtocol(Protocol.values()[seed % Protocol.values().length]);
        script.create(random.nextBoolean() ? options : options.withLeaseReads(ofMillis(500)));
        Group steered = script.group("a");
        List<SimulatedMember> hosts = script.cluster.members().subList(3, 10);
        for (int round = 0; round < ROUNDS; round++) {
            if (random.nextInt(4) == 0) steered.moveHome(random.nextBoolean() ? "x" : "y");
            strike(script, hosts.get(random.nextInt(hosts.size())), random);
            for (int calls = 0; calls < 5; calls++) {
                script.checked.submit(script.member("a"), steered, 200);
                script.checked.query(script.member("a"), steered, Consistency.LEASE);
                script.cluster.runFor(ofMillis(random.nextInt(200)));
            }
            for (SimulatedMember host : hosts) {
                if (!host.isRunning() && random.nextInt(3) == 0) host.start();
            }
        }
        script.cluster.heal();
        hosts.stream().filter(host -> !host.isRunning()).forEach(SimulatedMember::start);
        script.cluster.runFor(ofSeconds(2));
        script.settle();
        script.runUntil(() -> hosts.stream().allMatch(SimulatedMember::isSettled));

        List<String> voters = script.placement().voters();
        assertThat(script.count("replica.dropped")).isPositive();
        assertThat(hosts)
                .allMatch(host -> voters.contains(host.name())
                        || script.groupFiles(host.name()).isEmpty());
        script.member(voters.get(random.nextInt(3))).crash();
        script.assertServes("b", "c");
    }

    /** Only one member ever has its log damaged, so no majority loses a vote. */
    private static void strike(ZonedScript script, SimulatedMember host, SplittableRandom random) {
        switch (random.nextInt(8)) {
            case 0 -> host.crash();
            case 1 -> host.kill();
            case 2 -> script.cluster.isolate(host.name());
            case 3 -> script.cluster.cut(host.name(), host.name().startsWith("x") ? "y1" : "x2");
            case 4 -> damageLog(script.member("x1").crash().disk(), random);
            default -> script.cluster.heal();
        }
    }

    private static void damageLog(Disk disk, SplittableRandom random) {
        List<String> files =
                disk.files().stream().filter(name -> name.startsWith("log-")).toList();
        String file = files.get(random.nextInt(files.size()));
        int length = disk.content(file).length;
        if (length > 0) disk.flip(file, random.nextInt(length));
    }
}
