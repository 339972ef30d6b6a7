package io.hedgerow.internal.consensus;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;

/**
 * Drives a {@link CoreCluster} through random work and faults from one seed. It ends by mending the links within a
 * quorum, and demands that its members serve everything that they were asked, within ten simulated seconds.
 */
public final class CoreFuzzer<M, A extends Agreed> {
    private static final Duration RECOVERY = Duration.ofSeconds(10);

    private final Algorithm<M, A> algorithm;
    private final List<BiConsumer<CoreCluster<M, A>, RandomGenerator>> extraSteps = new ArrayList<>();
    private BiConsumer<CoreCluster<M, A>, RandomGenerator> setUp = (cluster, random) -> {};
    private int steps = 300;

    public CoreFuzzer(Algorithm<M, A> algorithm) {
        this.algorithm = algorithm;
    }

    public CoreFuzzer<M, A> steps(int count) {
        steps = count;
        return this;
    }

    /** Adjusts each cluster before it starts. */
    public CoreFuzzer<M, A> setUp(BiConsumer<CoreCluster<M, A>, RandomGenerator> adjustment) {
        setUp = adjustment;
        return this;
    }

    /** Adds a kind of step, such as a change of voters. */
    public CoreFuzzer<M, A> sometimes(BiConsumer<CoreCluster<M, A>, RandomGenerator> step) {
        extraSteps.add(step);
        return this;
    }

    /** Runs the seeds from the first up to but not including the last, and returns the events counted in them all. */
    public Map<String, Long> run(long firstSeed, long endSeed) {
        Map<String, Long> events = new TreeMap<>();
        for (long seed = firstSeed; seed < endSeed; seed++) {
            CoreCluster<M, A> cluster = run(seed);
            for (long member : cluster.members()) {
                cluster.host(member).events().forEach((name, count) -> events.merge(name, count, Long::sum));
            }
        }
        return events;
    }

    public CoreCluster<M, A> run(long seed) {
        Run run = new Run(new SplittableRandom(seed));
        try {
            run.start();
            for (int step = 0; step < steps; step++) run.step();
            run.demandProgress();
            return run.cluster;
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("seed " + seed + ": " + e + "\n" + run.cluster.trace(), e);
        }
    }

    private final class Run {
        private final RandomGenerator random;
        private final CoreCluster<M, A> cluster;
        private final List<Envelope<M>> stragglers = new ArrayList<>();
        private final int faultPercent;

        Run(RandomGenerator random) {
            this.random = random;
            int voters = pick(List.of(1, 2, 3, 3, 3, 3, 4, 5, 5));
            long firstSlot = random.nextBoolean() ? 1 : random.nextLong(2, 1000);
            cluster = new CoreCluster<>(algorithm, voters, random.nextInt(3), firstSlot, random.nextLong());
            cluster.prefer(random.nextLong(voters) + 1);
            faultPercent = pick(List.of(3, 10, 25));
        }

        void start() {
            int slowest = pick(List.of(200, 5_000, 40_000));
            for (long from : cluster.members()) {
                cluster.syncDelay(from, micros(pick(List.of(200, 20_000))));
                for (long to : cluster.members()) cluster.linkDelay(from, to, micros(slowest));
            }
            setUp.accept(cluster, random);
            cluster.start();
        }

        void step() {
            long member = pick(cluster.members());
            if (random.nextInt(100) < faultPercent) fault(member, pick(cluster.members()));
            else work(member, pick(cluster.members()));
        }

        private void work(long member, long other) {
            CoreHost<M, A> host = cluster.host(member);
            boolean serves = host.isUp() && host.isVoter();
            switch (random.nextInt(20)) {
                case 0, 1, 2, 3 -> {
                    // Sometimes the batch is another's, as a learner's would be.
                    long origin = random.nextInt(8) == 0 ? other : member;
                    String text = "x".repeat(random.nextInt(30) == 0 ? 20_000 : 1) + random.nextInt(1000);
                    if (serves) cluster.propose(member, cluster.batch(origin, text));
                }
                case 4, 5 -> {
                    if (serves) cluster.read(member);
                }
                case 6, 7, 8 -> cluster.deliver(envelope -> random.nextInt(3) == 0);
                case 9, 10 -> cluster.deliver(envelope -> envelope.to() == member);
                case 11 -> cluster.sync(member, 1 + random.nextInt(4));
                case 12, 13 -> {
                    if (!host.isUp()) cluster.restart(member);
                    else cluster.connect(member, other).resumeDisk(member);
                }
                case 14 -> {
                    if (!extraSteps.isEmpty()) pick(extraSteps).accept(cluster, random);
                }
                case 15 -> cluster.advance(micros(random.nextInt(3) == 0 ? 3_000_000 : 300_000));
                default -> cluster.advance(micros(pick(List.of(500, 10_000, 50_000))));
            }
        }

        private void fault(long member, long other) {
            CoreHost<M, A> host = cluster.host(member);
            switch (random.nextInt(14)) {
                case 0, 1 -> crash(member);
                case 2 -> cluster.drop(envelope -> !envelope.isLocal() && random.nextBoolean());
                case 3 -> cluster.repeat(envelope -> !envelope.isLocal() && random.nextBoolean());
                case 4 -> stragglers.addAll(cluster.take(envelope -> !envelope.isLocal() && random.nextBoolean()));
                case 5 ->
                    cluster.deliver(stragglers.stream()
                            .filter(late -> random.nextInt(3) == 0)
                            .toList());
                case 6 -> cluster.cut(member, other);
                case 7 -> cluster.isolate(member);
                case 8 -> cluster.heal();
                case 9 -> cluster.stallDisk(member);
                case 10 -> {
                    if (host.isUp()) cluster.compact(member);
                }
                case 11 -> {
                    if (host.isUp() && cluster.host(other).isUp()) {
                        cluster.catchUp(member, other, host.prefix() + 1 + random.nextInt(5));
                    }
                }
                case 12 -> {
                    if (host.isUp() && host.isVoter() && host.agreed().voters().contains(other)) {
                        cluster.on(member, core -> core.transferLeadership(other));
                    }
                }
                default -> {
                    if (random.nextInt(4) == 0) cluster.members().forEach(this::crash);
                    else crash(member);
                    for (long down : cluster.members()) {
                        if (!cluster.host(down).isUp()) cluster.restart(down);
                    }
                }
            }
        }

        private void crash(long member) {
            CoreHost<M, A> host = cluster.host(member);
            if (host.isUp())
                cluster.crash(member, random.nextBoolean() ? 0 : random.nextInt(host.unsyncedWrites() + 1));
        }

        void demandProgress() {
            List<Long> healthy = new ArrayList<>(cluster.members());
            // An added step may have begun a change to any set of voters, and then all members may be needed.
            if (extraSteps.isEmpty()) spareSome(healthy);
            cluster.heal();
            for (long member : cluster.members()) {
                boolean up = cluster.host(member).isUp();
                if (healthy.contains(member) && !up) cluster.restart(member);
                if (healthy.contains(member)) continue;
                if (random.nextBoolean()) crash(member);
                else cluster.isolate(member);
            }
            for (long member : healthy) {
                if (!cluster.host(member).isVoter()) continue;
                cluster.propose(member, "last of " + member).read(member);
            }
            cluster.runUntil(
                    () -> healthy.stream().map(cluster::host).allMatch(host -> !host.isVoter() || host.isServed()),
                    RECOVERY);
            long end = healthy.stream()
                    .mapToLong(member -> cluster.host(member).prefix())
                    .max()
                    .orElseThrow();
            cluster.runUntil(
                    () -> healthy.stream()
                            .allMatch(member -> cluster.host(member).prefix() >= end),
                    RECOVERY);
        }

        private void spareSome(List<Long> healthy) {
            Voters voters = cluster.host(1).agreed().voters();
            for (int tries = random.nextInt(4); tries > 0; tries--) {
                Long spared = pick(healthy);
                if (voters.isQuorum(voter -> voter != spared && healthy.contains(voter))) healthy.remove(spared);
            }
        }

        private Duration micros(int most) {
            return Duration.ofNanos(random.nextLong(most * 1000L));
        }

        private <T> T pick(List<T> options) {
            return options.get(random.nextInt(options.size()));
        }
    }
}
