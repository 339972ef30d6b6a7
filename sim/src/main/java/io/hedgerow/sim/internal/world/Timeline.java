package io.hedgerow.sim.internal.world;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Simulated time: the queue of everything that is due to happen, run in order on the calling thread. */
public final class Timeline {
    private static final long START_MICROS =
            ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse("2030-01-01T00:00:00Z"));

    private final Agenda agenda = new Agenda();
    private final long seed;
    private final @Nullable Consumer<String> trace;
    private long now;
    private long steps;
    private long maxSteps = Long.MAX_VALUE;
    private long fingerprint;
    private @Nullable SimulatedThread working;
    private long spent;
    private long filesCreated;
    private Thread driver = Thread.currentThread();

    /** Starts at time zero. Notes go to {@code trace}, if there is one. */
    public Timeline(long seed, @Nullable Consumer<String> trace) {
        this.seed = seed;
        this.trace = trace;
    }

    /** Nanoseconds since the start. */
    public long now() {
        return now;
    }

    /** The true time in microseconds since 1970. */
    public long timeOfDayMicros() {
        return START_MICROS + now / 1000;
    }

    /** A stream that depends on the seed and the name alone, so that a new draw in one component disturbs no other. */
    public SplittableRandom random(String component) {
        long state = seed;
        for (int i = 0; i < component.length(); i++) {
            state = new SplittableRandom(state).nextLong() + component.charAt(i);
        }
        return new SplittableRandom(state).split();
    }

    public void after(long delayNanos, Runnable action) {
        agenda.add(now + Math.max(0, delayNanos), action);
    }

    /** Runs the next event and returns true or, if none is due by the deadline, moves there and returns false. */
    public boolean step(long deadline) {
        if (isWorking()) throw refuseToWait();
        driver = Thread.currentThread();
        if (agenda.firstTime() > deadline) {
            now = Math.max(now, deadline);
            return false;
        }
        now = agenda.firstTime();
        if (++steps > maxSteps) throw new AssertionError("still busy after " + maxSteps + " steps");
        witness(now);
        agenda.removeFirst().run();
        return true;
    }

    /** Whether the calling thread is the one that makes time pass, so that nothing happens while it waits. */
    boolean isDriver() {
        return Thread.currentThread() == driver;
    }

    /** A callback would swallow the error, so one that arises in a node's thread is thrown from the run as well. */
    AssertionError refuseToWait() {
        if (!isWorking()) {
            return new AssertionError("waiting for this future would hang, since a simulation runs on this one thread;"
                    + " call cluster.await(future), or inside a scheduled action chain it with thenAccept");
        }
        AssertionError error = new AssertionError("a callback or a state machine must not block in a simulation, which"
                + " runs on one thread; chain the future with thenCompose instead of join, get or cluster.await");
        after(0, () -> {
            throw error;
        });
        return error;
    }

    /** Fails the run once so many events have run. */
    public void limitSteps(long limit) {
        maxSteps = limit;
    }

    /** How many events have run. */
    public long steps() {
        return steps;
    }

    /** A hash of when everything happened and of how much was sent: equal for equal runs. */
    public long fingerprint() {
        return fingerprint;
    }

    void witness(long fact) {
        fingerprint = (Long.rotateLeft(fingerprint, 23) ^ fact) * 0x9E3779B97F4A7C15L;
    }

    /**
     * Lets the task that is running take time. It still runs in one instant, but what it hands to other threads or
     * sends from here on is that much later, and its thread stays busy. Outside a node's threads nothing takes time.
     */
    public void spend(long nanos) {
        if (isWorking()) spent += nanos;
    }

    /** A place where the thread that is running may be due an {@link InjectedError}. */
    public void mayThrow(String where) {
        if (working != null) working.mayThrow(where);
    }

    boolean isWorking() {
        return working != null;
    }

    long spent() {
        return spent;
    }

    /** Runs a task of a simulated thread, and returns the time that it took. */
    long work(SimulatedThread thread, Runnable task) {
        working = thread;
        try {
            thread.run(task);
            return spent;
        } catch (ProcessDeath unwound) {
            return 0;
        } finally {
            working = null;
            spent = 0;
        }
    }

    /** Whether anyone reads the notes; ask before building a costly one. */
    public boolean tracing() {
        return trace != null;
    }

    public void note(String who, String what) {
        if (trace != null) trace.accept(String.format(Locale.ROOT, "%11.6f %-4s %s", now / 1e9, who, what));
    }

    long nextFileIdentity() {
        return ++filesCreated;
    }
}
