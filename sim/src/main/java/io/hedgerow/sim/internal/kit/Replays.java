package io.hedgerow.sim.internal.kit;

import io.hedgerow.api.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.random.RandomGenerator;

/**
 * The checks that replay one seed's commands without a cluster. Each changes one thing from the replays that have passed
 * before it, so the first to fail tells the cause.
 */
public final class Replays {
    /** How many commands lie between restores. With one, whatever a snapshot omits is lost at every position. */
    private static final List<Integer> STRIDES = List.of(1, 23);

    /** Longer than a tick of the system clock, which is about 16 ms on Windows. */
    private static final Duration CLOCK_TICK = Duration.ofMillis(20);

    private final Subject subject;
    private final long seed;
    private final List<Trace.Entry> entries;
    private byte[] halfway;

    public Replays(Subject subject, Trace trace) {
        this.subject = subject;
        seed = trace.seed();
        entries = trace.entries();
        halfway = trace.halfway();
    }

    /** Prepares to replay what a simulated run applied. Nothing is expected of it until {@link #checkAll}. */
    public static Replays of(Subject subject, Journal journal, Workload workload) {
        RandomGenerator random = new SplittableRandom(journal.seed());
        List<Trace.Entry> entries = journal.steps().stream()
                .map(step -> new Trace.Entry(step, workload.probes(random), new Facts()))
                .toList();
        return new Replays(subject, new Trace(journal.seed(), entries, new byte[0]));
    }

    public Trace trace() {
        return new Trace(seed, entries, halfway);
    }

    /** Records what one machine makes of the commands, and checks every other way of reaching its states against that. */
    public Optional<Finding> checkAll(Journal journal) {
        if (entries.isEmpty()) return Optional.empty();
        return attempt(Cause.THROWS, this::record)
                .or(() -> attempt(Cause.REPLY_REUSED, this::keepReplies))
                .or(() -> unlessTheClock(false, repeat(false).or(() -> attempt(Cause.QUERY_WRITES, this::query))))
                .or(() -> unlessTheClock(true, checkSnapshots().or(() -> compareWith(journal))));
    }

    /** Replays the commands once more in new machines. */
    public Optional<Finding> repeat() {
        return repeat(true);
    }

    /** Replays the commands, and then their second half from the snapshot that the recording JVM wrote. */
    public Optional<Finding> repeatElsewhere() {
        return attempt(Cause.ITERATION_ORDER, replay -> {
            walk(replay, replay.open(), 0, "in another JVM");
            String when = "in another JVM, which had restored a snapshot of this one";
            int middle = Trace.middle(entries);
            Instance restored = replay.at(middle).restore(replay.open(), halfway);
            replay.checkState(restored, when);
            walk(replay, restored, middle + 1, when);
        });
    }

    /** Waits in real time, for the sake of a machine that reads the real clock. */
    public static void waitUntil(Instant time) {
        while (Instant.now().isBefore(time)) LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }

    private Optional<Finding> attempt(Cause cause, Consumer<Replay> walk) {
        return new Replay(subject, seed, entries).attempt(cause, walk);
    }

    /** A clock may stand still through one replay and move in the next, which would then get the blame. */
    private Optional<Finding> unlessTheClock(boolean withQueries, Optional<Finding> finding) {
        if (finding.isEmpty()) return finding;
        waitUntil(Instant.now().plus(CLOCK_TICK));
        return repeat(withQueries).or(() -> finding);
    }

    private void record(Replay replay) {
        Instance instance = replay.open();
        for (int i = 0; i < replay.size(); i++) {
            Facts outcome = Facts.of(replay.at(i).apply(instance));
            replay.entry().expected().add(outcome).add(subject.stateOf(instance));
            if (i == Trace.middle(entries)) halfway = replay.save(instance);
        }
    }

    private void keepReplies(Replay replay) {
        Instance instance = replay.open();
        byte[] previous = {};
        for (int i = 0; i < replay.size(); i++) {
            String before = Text.of(previous);
            byte[] reply = replay.at(i).apply(instance).reply();
            String after = Text.of(previous);
            if (!before.equals(after)) {
                throw new Mismatch(
                        "the reply to the command before, after this one" + Text.contrast(before, after), null);
            }
            previous = reply;
        }
    }

    private Optional<Finding> repeat(boolean withQueries) {
        String when = "when another machine was given the same commands";
        return attempt(Cause.NOT_REPEATABLE, replay -> {
            // Two run side by side, which shows state that instances share.
            List<Instance> pair = List.of(replay.open(), replay.open());
            for (int i = 0; i < replay.size(); i++) {
                for (Instance instance : pair) {
                    replay.at(i).applyAndCheck(instance, when);
                    if (withQueries) replay.checkAnswers(instance, when);
                }
            }
        });
    }

    /** Also records the answers, which the later replays expect. */
    private void query(Replay replay) {
        Instance instance = replay.open();
        for (int i = 0; i < replay.size(); i++) {
            replay.at(i).applyAndCheck(instance, "in a machine that had answered queries");
            for (Probe probe : replay.entry().probes()) {
                Facts answer = Replay.ask(instance, probe);
                replay.checkState(instance, "after the query " + probe.label());
                answer.require(Replay.ask(instance, probe), "when it was asked again");
                replay.entry().expected().add(answer);
            }
        }
    }

    private Optional<Finding> checkSnapshots() {
        return atEachStride(Cause.SNAPSHOT_INCOMPLETE, this::restoreIntoNew)
                .map(found -> found.what().startsWith(Facts.DIGEST) ? found.because(Cause.DIGEST_NOT_RESTORED) : found)
                .or(() -> atEachStride(Cause.RESTORE_KEEPS_OLD_STATE, this::restoreIntoLagging))
                .or(() -> attempt(Cause.RESTORE_KEEPS_OLD_STATE, this::restoreTheBeginning))
                .or(() -> atEachStride(Cause.SNAPSHOT_NOT_FROZEN, this::writeLate));
    }

    private Optional<Finding> atEachStride(Cause cause, ObjIntConsumer<Replay> walk) {
        for (int stride : STRIDES) {
            Optional<Finding> finding = attempt(cause, replay -> walk.accept(replay, stride));
            if (finding.isPresent()) return finding;
        }
        return Optional.empty();
    }

    private void restoreIntoNew(Replay replay, int stride) {
        String when = "in a new machine that had restored a snapshot";
        Instance instance = replay.open();
        for (int i = 0; i < replay.size(); i++) {
            replay.at(i).applyAndCheck(instance, when);
            if ((i + 1) % stride == 0) {
                byte[] snapshot = replay.save(instance);
                replay.close(instance);
                instance = replay.restore(replay.open(), snapshot);
                replay.checkState(instance, when);
            }
            replay.checkAnswers(instance, when);
        }
    }

    /** Two machines take turns, and each catches up from the other's snapshot. */
    private void restoreIntoLagging(Replay replay, int stride) {
        String when = "in a machine that had restored a snapshot over an earlier state";
        Instance leading = replay.open();
        Instance lagging = replay.open();
        for (int i = 0; i < replay.size(); i++) {
            replay.at(i).applyAndCheck(leading, when);
            if ((i + 1) % stride == 0) {
                Instance caughtUp = replay.restore(lagging, replay.save(leading));
                lagging = leading;
                leading = caughtUp;
                replay.checkState(leading, when);
            }
            replay.checkAnswers(leading, when);
        }
    }

    /** This shows leftovers even in a state that only grows, as adopting another member's state would. */
    private void restoreTheBeginning(Replay replay) {
        Instance instance = replay.open();
        byte[] beginning = replay.save(instance);
        for (int i = 0; i < replay.size(); i++) replay.at(i).apply(instance);
        replay.at(0).restore(instance, beginning);
        walk(replay, instance, 0, "in a used machine that had restored a snapshot of the initial state");
    }

    private void writeLate(Replay replay, int stride) {
        Instance instance = replay.open();
        replay.at(0).apply(instance);
        for (int taken = 0; taken < replay.size() - 1; taken += stride) {
            Snapshot view = Mismatch.guard("snapshot", instance.machine()::snapshot);
            int last = Math.min(taken + stride, replay.size() - 1);
            for (int i = taken + 1; i <= last; i++) replay.at(i).apply(instance);
            String when = "in a snapshot that was taken here and written after position "
                    + replay.entry().step().position();
            replay.at(taken);
            byte[] snapshot = Mismatch.guard("writeTo, " + when + ",", () -> Instance.write(view));
            Instance restored = replay.restore(replay.open(), snapshot);
            replay.checkState(restored, when);
            replay.checkAnswers(restored, when);
            replay.close(restored);
        }
    }

    private Optional<Finding> compareWith(Journal journal) {
        return attempt(Cause.ONLY_IN_CLUSTER, replay -> {
                    for (int i = 0; i < replay.size(); i++) {
                        Trace.Entry entry = replay.at(i).entry();
                        for (Journal.Sighting sighting : journal.sightings(entry.step())) {
                            entry.expected().require(sighting.facts(), "on member " + sighting.member());
                        }
                    }
                })
                .or(journal::thrown);
    }

    private static void walk(Replay replay, Instance instance, int from, String when) {
        for (int i = from; i < replay.size(); i++) {
            replay.at(i).applyAndCheck(instance, when);
            replay.checkAnswers(instance, when);
        }
    }
}
