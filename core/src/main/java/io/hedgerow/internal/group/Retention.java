package io.hedgerow.internal.group;

import io.hedgerow.internal.settings.Limits;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trims the shared log, oldest part first. Count, age and disk use only choose when. A part goes once every group has
 * logged its live votes again and has a durable snapshot past its entries there.
 */
public final class Retention {
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);

    private static final long DISK_CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int AGE_SAMPLES = 64;
    private static final int MIN_INDEXED_SLOTS = 10_000;

    /** How many times its usual size the log may reach for the sake of a member that is catching up. */
    private static final int CATCH_UP_ALLOWANCE = 8;

    /** The records up to this one were written by this time. Those from before a restart count as written then. */
    private record Sample(long record, long time) {}

    private final Services services;
    private final Journal journal;
    private final Limits limits;
    private final Supplier<List<Replica>> replicas;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private final Set<Long> relocating = new HashSet<>();
    private long agedThrough;
    private long diskCheckAt;
    private boolean crowded;
    private boolean discarding;
    /** The last record at the last tick. What has been logged since waits for the next. */
    private long tickedAt;

    /** The last record when trimming was last found needless, so that an idle node does not look at every group. */
    private long contentAt = -1;

    /** {@code replicas} must cover every group that has records in the log and was not deleted. */
    public Retention(Services services, Supplier<List<Replica>> replicas) {
        this.services = services;
        this.replicas = replicas;
        journal = services.journal();
        limits = services.limits();
    }

    public void tick() {
        tickedAt = journal.lastRecord();
        trimIfDue();
    }

    private void trimIfDue() {
        long now = services.loop().nanoTime();
        trackAge(now);
        long boundary = journal.discardPoint();
        if (boundary == 0 || discarding) return;
        checkDisk(now);
        boolean pressed = crowded || agedThrough >= boundary - 1;
        if (!pressed && contentAt == journal.lastRecord()) return;
        List<Replica> all = replicas.get();
        if (pressed || holdsTooMuch(all, boundary)) trim(all, boundary, pressed);
        else contentAt = journal.lastRecord();
    }

    private boolean holdsTooMuch(List<Replica> all, long boundary) {
        if (journal.sizeBytes() > limits.keepBytes()) return true;
        long commands = 0;
        for (Replica replica : all)
            commands +=
                    replica.log.index.commandsAbove(boundary, replica.history().position());
        return commands >= limits.keepCommands();
    }

    private void trim(List<Replica> all, long boundary, boolean pressed) {
        // Damage must stay in the log, to be found again after a crash, until it no longer matters.
        if (all.stream().anyMatch(Retention::needsWholeLog)) return;
        boolean ready = true;
        for (Replica replica : all) ready &= prepare(replica, boundary, pressed);
        if (!ready) return;
        for (Replica replica : all) {
            EntryIndex index = replica.log.index;
            index.dropThrough(index.lastSlotBelow(boundary));
        }
        discarding = true;
        services.meters().count("log.trimmed");
        journal.discardBefore(boundary, () -> {
            discarding = false;
            // Votes that outweigh the limit would otherwise be moved again and again, and leave the disk no time to
            // vote.
            long next = journal.discardPoint();
            if (next != boundary && next <= tickedAt + 1) trimIfDue();
        });
    }

    private static boolean needsWholeLog(Replica replica) {
        return replica.log.lostVotesBeyond(replica.log.reach()) || (!replica.isStopped() && !replica.isReplayed());
    }

    /** Returns whether the group can do without the records below the boundary, and otherwise works toward that. */
    private boolean prepare(Replica replica, long boundary, boolean pressed) {
        replica.log.moveAbove(boundary);
        long lastLost = replica.log.index.lastSlotBelow(boundary);
        long stateBytes = replica.snapshots.sizeBytes();
        if (lastLost > replica.snapshots.slot()) {
            if (replica.isStopped()) relocate(replica, boundary);
            else if (pressed || journal.sizeBytes() > stateBytes || indexesTooMuch(replica)) replica.snapshots.renew();
            return false;
        }
        boolean withinAllowance = journal.sizeBytes() / CATCH_UP_ALLOWANCE < Math.max(limits.keepBytes(), stateBytes);
        return lastLost <= replica.uploads.neededAfter() || crowded || !withinAllowance;
    }

    /** The index is on the heap, and a large state under a light load would let it grow for a long time. */
    private boolean indexesTooMuch(Replica replica) {
        return replica.log.index.size() > Math.max(limits.keepCommands(), MIN_INDEXED_SLOTS);
    }

    /** A halted replica can take no snapshot, so its entries are logged again instead of holding up all the others. */
    private void relocate(Replica replica, long boundary) {
        if (!relocating.add(replica.id())) return;
        long[] records = replica.log.index.recordsBelow(boundary, replica.snapshots.slot(), GroupLog.MAX_READ);
        replica.log.read(records, limits.chunkBytes(), entries -> {
            relocating.remove(replica.id());
            entries.forEach(replica.log::append);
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
        services.environment().fileWorker().execute(() -> {
            try {
                boolean nearlyFull = services.environment().disk().space().isCrowded();
                services.loop().execute(() -> crowded = nearlyFull);
            } catch (IOException e) {
                LOG.warn("Could not read how full the disk is: {}", e.toString());
            }
        });
    }
}
