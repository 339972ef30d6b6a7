package io.hedgerow.sim.kit;

import io.hedgerow.sim.internal.kit.Finding;
import io.hedgerow.sim.internal.kit.Journal;
import io.hedgerow.sim.internal.kit.Replays;
import io.hedgerow.sim.internal.kit.Storm;
import io.hedgerow.sim.internal.kit.Subject;
import io.hedgerow.sim.internal.kit.Trace;
import io.hedgerow.sim.internal.kit.Workload;
import io.hedgerow.sim.internal.kit.jvm.OtherJvms;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes the seeds of one {@link MachineCheck} through its stages, and throws at the first fault. */
final class CheckRun {
    /** Other JVMs take seeds in batches, since starting them is slow and holding every trace would fill the heap. */
    private static final int SEEDS_PER_BATCH = 32;

    private static final Duration LEAST_PATIENCE = Duration.ofMinutes(1);

    private final Subject subject;
    private final Workload workload;
    private final Storm.Plan plan;
    private final @Nullable OtherJvms others;
    private final Function<byte[], String> showCommand;
    private long commands;
    private long restores;

    CheckRun(
            Subject subject,
            Workload workload,
            Storm.Plan plan,
            @Nullable OtherJvms others,
            Function<byte[], String> showCommand) {
        this.subject = subject;
        this.workload = workload;
        this.plan = plan;
        this.others = others;
        this.showCommand = showCommand;
    }

    long commands() {
        return commands;
    }

    long restores() {
        return restores;
    }

    void check(long firstSeed, int seeds) {
        for (long done = 0; done < seeds; done += SEEDS_PER_BATCH) {
            checkBatch(firstSeed + done, (int) Math.min(SEEDS_PER_BATCH, seeds - done));
        }
    }

    private void checkBatch(long firstSeed, int seeds) {
        long began = System.nanoTime();
        List<Trace> traces = new ArrayList<>(List.of(checkSeed(firstSeed)));
        Instant nextSecond = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
        for (int i = 1; i < seeds; i++) traces.add(checkSeed(firstSeed + i));
        Duration patience = LEAST_PATIENCE.plusNanos(2 * (System.nanoTime() - began));

        // A clock that is read in whole seconds may not have moved yet.
        Replays.waitUntil(nextSecond);
        for (Trace trace : traces) failOn(new Replays(subject, trace).repeat());
        if (others == null) return;
        Optional<Finding> elsewhere = others.replay(traces, patience);
        if (elsewhere.isEmpty()) return;
        // The other JVM ran later, so what it found may be the clock's doing too.
        for (Trace trace : traces) failOn(new Replays(subject, trace).repeat());
        failOn(elsewhere);
    }

    private Trace checkSeed(long seed) {
        Journal journal = Storm.run(subject, workload, plan, seed);
        Replays replays = Replays.of(subject, journal, workload);
        failOn(replays.checkAll(journal));
        if (journal.stall().isPresent()) {
            throw new AssertionError("the run with seed " + seed + " could not go on: "
                    + journal.stall().get());
        }
        Trace trace = replays.trace();
        commands += trace.entries().size();
        restores += journal.restores();
        return trace;
    }

    private void failOn(Optional<Finding> finding) {
        if (finding.isPresent()) throw finding.get().toError(showCommand);
    }
}
