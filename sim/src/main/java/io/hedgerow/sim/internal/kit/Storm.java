package io.hedgerow.sim.internal.kit;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.StateMachine;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** One seed's simulated run: three members take commands while they suffer every kind of fault, in a random order. */
public final class Storm {
    private enum Fault {
        POWER_CUT,
        POWER_CUT_OF_ALL,
        KILL,
        FREEZE,
        PARTITION,
        CUT_LINK,
        WIPE,
        WRONG_TIME_OF_DAY
    }

    /**
     * What a run is to do.
     *
     * @param commands about how many to submit
     */
    public record Plan(int commands, int oldestVersion, int newestVersion) {}

    private static final String GROUP = "checked";
    private static final Duration FAULT_LENGTH = Duration.ofMillis(500);
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration LONGEST_LEAP = Duration.ofDays(400);
    private static final int LEAPS = 3;
    private static final int MAX_ROUNDS_TO_TRIM = 100;

    /** Timers may fire without end, so a run stops once it has applied this many times the planned commands. */
    private static final int MAX_OVERRUN = 10;

    private final Subject subject;
    private final Workload workload;
    private final Plan plan;
    private final Journal journal;
    private final SimulatedCluster cluster;
    private final RandomGenerator random;
    private final RandomGenerator forGenerators;
    private final Map<String, RecordedMachine> machines = new TreeMap<>();
    private int version;
    private Duration leapt = Duration.ZERO;
    private String lastFailure = "none";

    private Storm(Subject subject, Workload workload, Plan plan, long seed) {
        this.subject = subject;
        this.workload = workload;
        this.plan = plan;
        journal = new Journal(seed);
        version = plan.oldestVersion + Math.floorMod(seed, plan.newestVersion - plan.oldestVersion + 1);
        cluster = SimulatedCluster.withSeed(seed)
                .stateMachine(GROUP, (member, group) -> newMachine(member))
                .group(GROUP, GroupOptions.of(GROUP).withProtocol(protocolOf(seed)))
                .allowTinyLimits()
                .electionTimeout(Duration.ofMillis(100))
                .callTimeout(Duration.ofSeconds(2))
                .replaceAfter(Duration.ofMillis(300))
                .segmentBytes(4 << 10)
                .snapshotAfterBytes(512)
                .retention(4, Duration.ofMillis(100), 1 << 10)
                .eachLink(link -> link.delay(Duration.ofMillis(1)).jitter(Duration.ofMillis(1)))
                .build();
        random = cluster.random("faults");
        forGenerators = cluster.random("commands");
    }

    /** Runs a seed, and stops early if the replicas differ or throw. */
    public static Journal run(Subject subject, Workload workload, Plan plan, long seed) {
        Storm storm = new Storm(subject, workload, plan, seed);
        try {
            storm.run();
        } finally {
            storm.machines.values().forEach(RecordedMachine::close);
        }
        return storm.journal;
    }

    private static Protocol protocolOf(long seed) {
        List<Protocol> protocols = List.of(Protocol.values());
        return protocols.get(Math.floorMod(seed, protocols.size()));
    }

    private StateMachine newMachine(SimulatedMember member) {
        RecordedMachine dead = machines.get(member.name());
        if (dead != null) dead.close(); // a simulated crash frees nothing that is real
        RecordedMachine machine = new RecordedMachine(member.name(), subject.open(), journal, version);
        machines.put(member.name(), machine);
        return machine;
    }

    private void run() {
        cluster.startAll();
        settle();
        submitFor(FAULT_LENGTH);
        List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
        while (!faults.isEmpty() && !isOver()) {
            if (faults.size() == Fault.values().length / 2 && version < plan.newestVersion) upgrade();
            inflict(faults.remove(random.nextInt(faults.size())), anyOf(cluster.members()));
            submitFor(FAULT_LENGTH);
            mend();
        }
        for (int i = 0; i < LEAPS && !isOver(); i++) {
            leap();
            submitFor(FAULT_LENGTH.dividedBy(2));
        }
        finish();
        machines.values().forEach(machine -> machine.noteState(subject));
    }

    private void inflict(Fault fault, SimulatedMember victim) {
        switch (fault) {
            case POWER_CUT -> victim.crash();
            case POWER_CUT_OF_ALL -> cluster.members().forEach(SimulatedMember::restart);
            case KILL -> victim.kill();
            case FREEZE -> victim.freeze();
            case PARTITION -> cluster.isolate(victim.name());
            case CUT_LINK -> {
                List<SimulatedMember> others = new ArrayList<>(cluster.members());
                others.remove(victim);
                cluster.cut(victim.name(), anyOf(others).name());
            }
            case WIPE -> {
                outgrowTheLogs();
                victim.wipe().start();
            }
            case WRONG_TIME_OF_DAY -> victim.computer().timeOfDayError(Duration.ofMinutes(random.nextInt(-1440, 1440)));
        }
    }

    /** Goes on until no member has the first command, so that an empty one has to catch up from a snapshot. */
    private void outgrowTheLogs() {
        for (SimulatedMember member : cluster.members()) {
            for (int round = 0; round < MAX_ROUNDS_TO_TRIM && !isOver() && hasFirstCommand(member); round++) {
                submit();
                call(member, Group::snapshot);
                runFor(Duration.ofMillis(50));
            }
        }
    }

    private boolean hasFirstCommand(SimulatedMember member) {
        return cluster.await(member.group(GROUP).status()).firstKeptPosition() <= 1;
    }

    /** Waits for all to recover, since a wipe beside another fault could cost the group its majority for good. */
    private void mend() {
        cluster.heal();
        for (SimulatedMember member : cluster.members()) {
            member.thaw().computer().timeOfDayError(leapt);
            if (!member.isRunning() && !isOver()) member.start();
        }
        settle();
    }

    private void upgrade() {
        version = plan.newestVersion;
        for (SimulatedMember member : cluster.members()) {
            if (isOver()) return;
            member.kill().start();
            settle();
        }
    }

    /** Moves every clock ahead, to a timer if one is set, so that a few simulated seconds reach distant deadlines. */
    private void leap() {
        Instant now = cluster.timeOfDay().plus(leapt);
        List<Instant> timers = journal.timersBetween(now, now.plus(LONGEST_LEAP));
        Instant target = timers.isEmpty() ? now.plusSeconds(1L << random.nextInt(6, 22)) : anyOf(timers);
        leapt = leapt.plus(Duration.between(now, target));
        for (SimulatedMember member : cluster.members()) member.computer().timeOfDayError(leapt);
    }

    /** Has every member apply a further command, which shows that it serves and tells the position of its state. */
    private void finish() {
        long reached = machines.values().stream()
                .mapToLong(RecordedMachine::position)
                .max()
                .orElse(0);
        BooleanSupplier done = () -> machines.values().stream().allMatch(machine -> machine.position() > reached);
        long deadline = cluster.nanoTime() + PATIENCE.toNanos();
        while (!isOver() && !done.getAsBoolean()) {
            if (cluster.nanoTime() > deadline) stalled("apply a command on every member");
            submit();
            runFor(Duration.ofMillis(100));
        }
    }

    private void settle() {
        BooleanSupplier settled = () -> cluster.members().stream().allMatch(SimulatedMember::isSettled);
        if (!cluster.tryRunUntil(() -> isOver() || settled.getAsBoolean(), PATIENCE)) stalled("recover from a fault");
    }

    private void stalled(String goal) {
        journal.stalled("the " + protocolOf(journal.seed()) + " group did not " + goal + " within "
                + PATIENCE.toSeconds() + " simulated seconds; the last failure of a call was: " + lastFailure);
    }

    private void submitFor(Duration time) {
        int count = Math.max(1, plan.commands / (1 + Fault.values().length + LEAPS));
        for (int i = 0; i < count && !isOver(); i++) {
            submit();
            // Bursts make batches, whose commands share a time.
            if (random.nextBoolean()) runFor(time.multipliedBy(2).dividedBy(count));
        }
    }

    private void submit() {
        List<SimulatedMember> awake = cluster.members().stream()
                .filter(member -> member.isRunning() && !member.isFrozen())
                .toList();
        if (awake.isEmpty()) return;
        byte[] command = workload.command(forGenerators).clone();
        call(anyOf(awake), group -> group.submit(command));
        for (Probe probe : workload.probes(forGenerators)) {
            call(anyOf(awake), group -> group.query(probe.query(), Consistency.STALE));
        }
    }

    /** Calls may fail while there are faults. The journal tells which commands were applied. */
    private <T> void call(SimulatedMember member, Function<Group, CompletableFuture<T>> call) {
        member.node().group(GROUP).thenCompose(call).whenComplete((result, failure) -> {
            if (failure != null) lastFailure = String.valueOf(failure.getMessage());
        });
    }

    private void runFor(Duration time) {
        cluster.tryRunUntil(this::isOver, time);
    }

    private boolean isOver() {
        return journal.showsAFault()
                || journal.stall().isPresent()
                || journal.size() > MAX_OVERRUN * Math.max(100L, plan.commands);
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
