package io.hedgerow.internal.storage;

import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Meters;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trims the shared log, oldest part first. Count, age and disk use only choose when. A part goes once every group has
 * logged its live votes again and has a durable snapshot past its entries there. It belongs to the loop.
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

    /** The records up to this one were written by this time. Those from before a restart count as written then. */
    private record Sample(long record, long time) {}

    private final Environment environment;
    private final Meters meters;
    private final Journal journal;
    private final Limits limits;
    private final Supplier<List<Tenant>> tenants;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private long agedThrough;
    private long diskCheckAt;
    private boolean crowded;
    private boolean discarding;
    /** The last record at the last tick. What has been logged since waits for the next. */
    private long tickedAt;

    /** The last record when trimming was last found needless, so that an idle node does not look at every group. */
    private long foundNeedlessAt = -1;

    /** {@code tenants} must cover every group that has records in the log and was not deleted. */
    public Retention(
            Environment environment, Journal journal, Limits limits, Meters meters, Supplier<List<Tenant>> tenants) {
        this.environment = environment;
        this.journal = journal;
        this.limits = limits;
        this.meters = meters;
        this.tenants = tenants;
    }

    public void tick() {
        tickedAt = journal.lastRecord();
        trimIfDue();
    }

    private void trimIfDue() {
        long now = environment.loop().nanoTime();
        trackAge(now);
        long boundary = journal.discardPoint();
        if (boundary == 0 || discarding) return;
        checkDisk(now);
        boolean pressed = crowded || agedThrough >= boundary - 1;
        if (!pressed && foundNeedlessAt == journal.lastRecord()) return;
        List<Tenant> all = tenants.get();
        if (pressed || holdsTooMuch(all, boundary)) trim(all, boundary, pressed);
        else foundNeedlessAt = journal.lastRecord();
    }

    private boolean holdsTooMuch(List<Tenant> all, long boundary) {
        if (journal.sizeBytes() > limits.keepBytes()) return true;
        long commands = 0;
        for (Tenant tenant : all) commands += tenant.commandsAbove(boundary);
        return commands >= limits.keepCommands();
    }

    private void trim(List<Tenant> all, long boundary, boolean pressed) {
        // Damage must stay in the log, to be found again after a crash, until it no longer matters.
        if (all.stream().anyMatch(Tenant::needsWholeLog)) return;
        boolean ready = true;
        for (Tenant tenant : all) ready &= tenant.prepare(boundary, journal.sizeBytes(), pressed, crowded);
        if (!ready) return;
        for (Tenant tenant : all) tenant.forgetBelow(boundary);
        discarding = true;
        meters.count("log.trimmed");
        journal.discardBefore(boundary, () -> {
            discarding = false;
            // Go on only with records from before the last tick. Otherwise votes that outweigh the limit would be
            // moved again and again, and leave the disk no time to vote.
            long next = journal.discardPoint();
            if (next != boundary && next <= tickedAt + 1) trimIfDue();
        });
    }

    private void trackAge(long now) {
        Sample last = samples.peekLast();
        if (last == null
                || (last.record != journal.lastRecord() && now - last.time >= limits.keepNanos() / AGE_SAMPLES)) {
            samples.add(new Sample(journal.lastRecord(), now));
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
