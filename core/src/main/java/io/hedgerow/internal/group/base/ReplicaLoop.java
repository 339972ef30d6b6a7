package io.hedgerow.internal.group.base;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.shared.Alarm;
import io.hedgerow.internal.shared.Crowd;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Turn;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One replica's share of the loop, the thread on which all its protocol state lives.
 *
 * <p>An event, such as a message, only changes some fields and {@linkplain #wake wakes} the replica. When the loop has
 * read all its input, each woken replica takes one <i>step</i>, in which every part does what has become possible and
 * says {@linkplain #wakeBy when} it next needs a step. So a replica has one timer, and none while it is idle.
 *
 * <p>Other threads may call {@link #post}, {@link #wakeFromOutside}, {@link #now}, {@link #newFuture}, {@link #fuse} and {@link #isStopped}.
 */
public final class ReplicaLoop {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaLoop.class);

    private final Loop loop;
    private final Turn turn;
    private final Crowd crowd;
    private final Meters meters;
    private final String group;
    private final String label;
    private final LongConsumer stepParts;
    private final Consumer<String> onHalt;
    private final Alarm alarm;
    private final Runnable step = this::step;
    private final Runnable wake = this::wake;
    private boolean awake;
    private long countedIn;
    private long nextStepAt = Host.NEVER;
    private BooleanSupplier unneeded = () -> false;
    private volatile @Nullable String stopped;

    /**
     * @param stepParts takes a step, given the time
     * @param onHalt stops the replica's parts, given the reason to tell callers
     */
    public ReplicaLoop(
            Loop loop,
            Turn turn,
            Crowd crowd,
            Meters meters,
            String group,
            LongConsumer stepParts,
            Consumer<String> onHalt) {
        this.loop = loop;
        this.turn = turn;
        this.crowd = crowd;
        this.meters = meters;
        this.stepParts = stepParts;
        this.onHalt = onHalt;
        this.group = group;
        label = "group '" + group + "'";
        alarm = new Alarm(loop, wake);
    }

    /** Runs an event and then a step, unless the replica has stopped. A broken invariant halts this group alone. */
    public void run(Runnable event) {
        if (isStopped()) return;
        try {
            event.run();
            wake();
        } catch (RuntimeException e) {
            broke(e);
        }
    }

    /** Runs an event on the loop, from any thread. */
    public void post(Runnable event) {
        loop.execute(() -> run(event));
    }

    public void post(Runnable event, Runnable ifStopped) {
        loop.execute(() -> {
            if (isStopped()) ifStopped.run();
            else run(event);
        });
    }

    public void wake() {
        if (awake) return;
        awake = true;
        turn.add(step);
    }

    public void wakeFromOutside() {
        loop.execute(wake);
    }

    /** Asks, from inside a step, for another by this time. */
    public void wakeBy(long time) {
        nextStepAt = Math.min(nextStepAt, time);
    }

    /** Whether the time has come. If not, there will be a step when it has. */
    public boolean isDue(long time, long now) {
        if (time > now) wakeBy(time);
        return time <= now;
    }

    /** The period of some upkeep, which is longer while many groups are busy on the loop. */
    public long unhurried(long periodNanos) {
        return crowd.stretch(periodNanos);
    }

    public boolean hasBusyNeighbours() {
        return crowd.hasSeveral();
    }

    public boolean isCrowded() {
        return crowd.isLarge();
    }

    /** A replica that its group has let go may meet commands that it is too old for, which is nobody's fault. */
    public void stopQuietlyIf(BooleanSupplier isUnneeded) {
        unneeded = isUnneeded;
    }

    /** Stops this replica because of a fault. The node's other groups go on. */
    public void halt(String why) {
        if (isStopped()) return;
        if (unneeded.getAsBoolean()) {
            onHalt.accept(label + " has moved to other members");
            return;
        }
        LOG.error("{} has halted on this member: {}", label, why);
        count("replica.halted");
        showHalted(true);
        onHalt.accept(label + " has halted on this member: " + why);
    }

    /** Sets the gauge that tells an operator that this replica rejects calls. */
    public void showHalted(boolean halted) {
        meters.showHalted(group, halted);
    }

    /** Runs no more events or steps. The first reason stays. */
    public void stop(String why) {
        if (stopped == null) stopped = why;
        if (!fuse().isBlown()) alarm.cancel();
    }

    public boolean isStopped() {
        return stopped != null;
    }

    public @Nullable String whyStopped() {
        return stopped;
    }

    public long now() {
        return loop.nanoTime();
    }

    public <T> CompletableFuture<T> newFuture() {
        return loop.newFuture();
    }

    public Fuse fuse() {
        return loop.fuse();
    }

    public void count(String event) {
        meters.count(event);
    }

    void countMessage() {
        meters.messages.accept(1);
    }

    /** The group, as messages name it. */
    public String label() {
        return label;
    }

    private void step() {
        awake = false;
        if (isStopped()) return;
        try {
            meters.steps.accept(1);
            nextStepAt = Host.NEVER;
            long now = now();
            countedIn = crowd.count(countedIn, now);
            stepParts.accept(now);
            alarm.set(nextStepAt);
        } catch (RuntimeException e) {
            broke(e);
        }
    }

    private void broke(RuntimeException failure) {
        LOG.error("{} broke one of its own rules", label, failure);
        halt(failure.toString());
    }
}
