package io.hedgerow.internal.storage;

import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Meters;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trims the shared log, oldest part first. Count, age and disk use only choose when. A part goes once every group has
 * logged its live votes again and has a durable snapshot past its entries there.
 *
 * <p>Groups live on several shards, so this takes three rounds: a census, a promise from each shard to name no record
 * below the boundary again, and then forgetting those records. It belongs to the node's loop.
 */
public final class Retention {
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);

    private static final long DISK_CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int AGE_SAMPLES = 64;
    /** One group's side of trimming. A <i>boundary</i> is the number of the first record that stays. */
    public interface Tenant {
        /** How many of the group's commands the log would still hold. */
        long commandsAbove(long boundary);

        /** Whether the group still depends on recovery finding the log as it is. */
        boolean needsWholeLog();

        /**
         * Returns whether the group can do without the records below the boundary, and otherwise works toward that.
         *
         * @param pressed whether the records are too old or the disk too full to wait for a cheaper moment
         * @param crowded whether the disk is too full to keep them for a member that is catching up
         */
        boolean prepare(long boundary, long logBytes, boolean pressed, boolean crowded);

        void forgetBelow(long boundary);
    }

    /** All the groups that have records in the log and were not deleted. */
    public interface Tenants {
        /** Puts a question to the tenants of each shard, on its loop, and brings the answers back to the node's loop. */
        <T> void ask(Function<List<Tenant>, T> question, Consumer<List<T>> then);
    }

    private record Census(long commandsAbove, boolean needsWholeLog) {
        static Census of(List<Tenant> tenants, long boundary) {
            return new Census(
                    tenants.stream()
                            .mapToLong(tenant -> tenant.commandsAbove(boundary))
                            .sum(),
                    tenants.stream().anyMatch(Tenant::needsWholeLog));
        }
    }

    /** The records up to this one were written by this time. Those from before a restart count as written then. */
    private record Sample(long record, long time) {}

    private final Environment environment;
    private final Meters meters;
    private final SharedLog log;
    private final Limits limits;
    private final Tenants tenants;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private long agedThrough;
    private long diskCheckAt;
    private boolean crowded;
    private boolean busy;
    /** The last record at the last tick. What has been logged since waits for the next. */
    private long tickedAt;

    /** The last record when trimming was last found needless, so that an idle node does not look at every group. */
    private long foundNeedlessAt = -1;

    public Retention(Environment environment, SharedLog log, Limits limits, Meters meters, Tenants tenants) {
        this.environment = environment;
        this.log = log;
        this.limits = limits;
        this.meters = meters;
        this.tenants = tenants;
    }

    public void tick() {
        tickedAt = log.lastRecord();
        trimIfDue();
    }

    private void trimIfDue() {
        long now = environment.loop().nanoTime();
        trackAge(now);
        long boundary = log.discardPoint();
        if (boundary == 0 || busy) return;
        checkDisk(now);
        boolean pressed = crowded || agedThrough >= boundary - 1;
        if (!pressed && foundNeedlessAt == log.lastRecord()) return;
        long last = log.lastRecord();
        busy = true;
        tenants.ask(some -> Census.of(some, boundary), shards -> {
            boolean due = pressed || holdsTooMuch(shards);
            if (!due) foundNeedlessAt = last;
            // Damage must stay in the log, to be found again after a crash, until it no longer matters.
            if (due && shards.stream().noneMatch(Census::needsWholeLog)) gatherPromises(boundary, pressed);
            else busy = false;
        });
    }

    private boolean holdsTooMuch(List<Census> shards) {
        return log.sizeBytes() > limits.keepBytes()
                || shards.stream().mapToLong(Census::commandsAbove).sum() >= limits.keepCommands();
    }

    private void gatherPromises(long boundary, boolean pressed) {
        boolean isCrowded = crowded;
        Function<List<Tenant>, Boolean> promise = some -> {
            boolean ready = true;
            for (Tenant tenant : some) ready &= tenant.prepare(boundary, log.sizeBytes(), pressed, isCrowded);
            return ready;
        };
        tenants.ask(promise, promises -> {
            if (promises.contains(false)) busy = false;
            else tenants.ask(some -> forget(some, boundary), done -> discard(boundary));
        });
    }

    private static boolean forget(List<Tenant> some, long boundary) {
        for (Tenant tenant : some) tenant.forgetBelow(boundary);
        return true;
    }

    private void discard(long boundary) {
        meters.count("log.trimmed");
        log.discardBefore(boundary, () -> {
            busy = false;
            // Go on only with records from before the last tick. Otherwise votes that outweigh the limit would be
            // moved again and again, and leave the disk no time to vote.
            long next = log.discardPoint();
            if (next != boundary && next <= tickedAt + 1) trimIfDue();
        });
    }

    private void trackAge(long now) {
        Sample last = samples.peekLast();
        if (last == null || (last.record != log.lastRecord() && now - last.time >= limits.keepNanos() / AGE_SAMPLES)) {
            samples.add(new Sample(log.lastRecord(), now));
        }
        while (!samples.isEmpty() && now - samples.element().time >= limits.keepNanos())
            agedThrough = samples.remove().record;
    }

    private void checkDisk(long now) {
        if (now < diskCheckAt) return;
        diskCheckAt = now + DISK_CHECK_NANOS;
        environment.fileWorker().execute(() -> {
            try {
                boolean nearlyFull = environment.disk().space().isCrowded();
                environment.loop().execute(() -> crowded = nearlyFull);
            } catch (IOException e) {
                LOG.warn("Could not read how full the disk is: {}", e.toString());
            }
        });
    }
}
