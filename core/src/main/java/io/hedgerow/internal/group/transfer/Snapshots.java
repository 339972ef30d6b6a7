package io.hedgerow.internal.group.transfer;

import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.compare.DivergenceCheck;
import io.hedgerow.internal.group.order.EarlyCommit;
import io.hedgerow.internal.group.order.Sequencer;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.storage.SnapshotStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's one current snapshot: loading it at the start, and replacing it by a newer one. The log's floor rises to a
 * snapshot, and older files go, only once that snapshot is durable. At most one is being taken at a time. It belongs to
 * the loop, except that {@link #write} runs on the snapshot writer.
 */
public final class Snapshots implements CatchUp.Installer {
    private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A group logs at least this many times its snapshot's size before the next, so that snapshots stay a side cost. */
    private static final int LOG_TO_SNAPSHOT_RATIO = 8;

    private final ReplicaLoop loop;
    private final History history;
    private final GroupLog log;
    private final Replay replay;
    private final Applier applier;
    private final EarlyCommit earlyCommit;
    private final Sequencer sequencer;
    private final DivergenceCheck divergence;
    private final SnapshotStore store;
    private final Limits limits;
    private final Meters meters;
    private final List<Long> files;
    private long slot;
    private long position;
    private long sizeBytes;
    private long generation;
    private long preservedPosition;
    private long orderedAtLast;
    private boolean wanted;
    private volatile boolean taking;
    private volatile boolean failing;
    private long retryAt;

    /** {@code files} are the slots of the group's snapshots. All but the current one go once that is known to be good. */
    public Snapshots(
            ReplicaLoop loop,
            History history,
            GroupLog log,
            Replay replay,
            Applier applier,
            EarlyCommit earlyCommit,
            Sequencer sequencer,
            DivergenceCheck divergence,
            SnapshotStore store,
            Limits limits,
            Meters meters,
            List<Long> files) {
        this.loop = loop;
        this.history = history;
        this.log = log;
        this.replay = replay;
        this.applier = applier;
        this.earlyCommit = earlyCommit;
        this.sequencer = sequencer;
        this.divergence = divergence;
        this.store = store;
        this.limits = limits;
        this.meters = meters;
        this.files = files;
    }

    public void load() {
        if (files.isEmpty()) {
            replay.snapshotLoaded();
            return;
        }
        long newest = Collections.max(files);
        store.writer().execute(() -> {
            try {
                SnapshotFile file = store.open(newest);
                loop.post(() -> adopt(file), () -> SnapshotFile.closeQuietly(file));
            } catch (IOException e) {
                LOG.error("{} must be fetched from another member: {}", loop.label(), e.getMessage());
                loop.post(() -> {
                    loop.count("repair.snapshot");
                    log.noteDamage(String.valueOf(e.getMessage()));
                    replay.snapshotLoaded();
                });
            }
        });
    }

    /** The slot that the durable snapshot covers; 0 if there is none. */
    public long slot() {
        return slot;
    }

    public long position() {
        return position;
    }

    long sizeBytes() {
        return sizeBytes;
    }

    /** Whether the durable snapshot is known to be of this generation (an operator's choice of state), or a later one. */
    public boolean holdsGeneration(long least) {
        return generation >= least;
    }

    @Override
    public boolean isTaking() {
        return taking;
    }

    public List<Long> files() {
        return files;
    }

    /** Whether a snapshot is being taken, and the last attempt did not fail; for any thread. */
    public boolean isWritingWell() {
        return taking && !failing;
    }

    /** Asks for a snapshot of the present prefix, unless one is being taken. */
    public void renew() {
        if (taking) return;
        wanted = true;
        loop.wake();
    }

    /** Returns whether the snapshot is good enough, as the caller says. If not, this asks for another. */
    public boolean renewUnless(boolean goodEnough) {
        if (!goodEnough) renew();
        return goodEnough;
    }

    /** Sees to it that a command which was applied here and then ruled out is in a snapshot, and so stays applied. */
    public void preserve(long commandPosition) {
        if (commandPosition <= Math.max(position, preservedPosition)) return;
        LOG.error(
                "{} was told to skip position {}, which it has applied; it keeps that command",
                loop.label(),
                commandPosition);
        loop.count("skip.too_late");
        preservedPosition = commandPosition;
        wanted = true; // even while one is being taken, since that may be older
    }

    /** Replaces a snapshot that could not be read. Until then the log is not trimmed. */
    public void distrust(long damagedSlot) {
        if (damagedSlot != slot) return;
        loop.count("repair.snapshot");
        slot = 0;
        wanted = true;
    }

    @Override
    public void adopt(SnapshotFile file) {
        History image = history.read(file.image());
        replay.snapshotLoaded();
        long prefix = history.prefix();
        if (image.prefix() > prefix || (image.prefix() == prefix && divergence.isAdopting())) {
            orderedAtLast = sequencer.orderedBytes();
            generation = 0;
            sequencer.install(image, file);
            divergence.snapshotInstalled();
        } else {
            SnapshotFile.closeQuietly(file);
        }
        saved(image.prefix(), image.position(), file.size());
    }

    public void step(long now) {
        long threshold = Math.max(limits.snapshotAfterBytes(), LOG_TO_SNAPSHOT_RATIO * sizeBytes);
        boolean due = wanted || (sequencer.orderedBytes() - orderedAtLast >= threshold && replay.isDone());
        // A snapshot of the state that is being replaced could overwrite the one that replaces it.
        if (!due || !replay.hasLoadedSnapshot() || taking || divergence.isAdopting()) return;
        boolean possible = history.prefix() > 0 && applier.canFreezeAt(history.position());
        if (possible && loop.isDue(retryAt, now) && earlyCommit.requestPrefixState()) take();
    }

    private void take() {
        wanted = false;
        taking = true;
        orderedAtLast = sequencer.orderedBytes();
        long takenSlot = history.prefix();
        long takenPosition = history.position();
        long takenGeneration = applier.isRestoring() ? 0 : applier.trail().generation();
        byte[] image = history.image();
        applier.freeze(views -> {
            loop.post(divergence::checkSoon);
            store.writer().execute(() -> {
                List<Snapshot> sections = new ArrayList<>(views);
                sections.add(0, out -> out.write(image));
                write(takenSlot, takenPosition, takenGeneration, sections);
            });
        });
    }

    private void write(long takenSlot, long takenPosition, long takenGeneration, List<Snapshot> sections) {
        long start = loop.now();
        try {
            if (loop.isStopped()) return;
            long size = SnapshotFile.write(store.disk(), store.group(), takenSlot, sections);
            meters.snapshotTime.accept(loop.now() - start);
            loop.post(() -> {
                taking = false;
                failing = false;
                loop.count("snapshot.taken");
                if (takenSlot >= slot) generation = takenGeneration;
                saved(takenSlot, takenPosition, size);
            });
        } catch (Throwable e) {
            if (Fuse.isFatal(e)) {
                loop.fuse().blow(e);
                return;
            }
            LOG.error("{} could not save a snapshot, and will try again: {}", loop.label(), e.toString());
            loop.post(() -> {
                taking = false;
                wanted = true;
                retryAt = loop.now() + RETRY_NANOS;
                failing = true;
                loop.count("snapshot.failed");
            });
        } finally {
            sections.forEach(Snapshot::close);
        }
    }

    private void saved(long savedSlot, long savedPosition, long size) {
        if (savedSlot >= slot) {
            slot = savedSlot;
            position = savedPosition;
            sizeBytes = size;
            log.raiseFloor(slot);
        }
        files.add(savedSlot);
        for (long other : files) {
            // A later one is damaged, and stays as evidence until it is overtaken.
            if (other < slot) store.delete(other);
        }
        files.removeIf(other -> other <= slot);
        files.add(slot);
    }
}
