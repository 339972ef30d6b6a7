package io.hedgerow.internal.group.transfer;

import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.compare.DivergenceCheck;
import io.hedgerow.internal.group.order.EarlyCommit;
import io.hedgerow.internal.group.order.Sequencer;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.Manifest;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.storage.SnapshotStore;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's one current snapshot: loading it at the start, and replacing it by a newer one. The log's floor rises to a
 * snapshot, and older files go, only once that snapshot is durable. At most one is being taken at a time. It belongs to
 * the loop.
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
    private final SnapshotWriting writing;
    private final CheckpointUpkeep upkeep;
    private final LongSupplier randomIds;
    private final BooleanSupplier levelAllowsCheckpoints;
    private final List<Long> files;
    private long slot;
    private long position;
    private long sizeBytes;
    private long damagedSlot;
    private boolean prepared;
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
            SnapshotWriting writing,
            LongSupplier randomIds,
            BooleanSupplier levelAllowsCheckpoints,
            Limits limits,
            List<Long> files) {
        this.loop = loop;
        this.history = history;
        this.log = log;
        this.replay = replay;
        this.applier = applier;
        this.earlyCommit = earlyCommit;
        this.sequencer = sequencer;
        this.divergence = divergence;
        this.writing = writing;
        this.randomIds = randomIds;
        this.levelAllowsCheckpoints = levelAllowsCheckpoints;
        this.limits = limits;
        store = writing.store();
        upkeep = new CheckpointUpkeep(loop, writing.checkpoints(), store.writer(), writing.troubles());
        this.files = files;
    }

    public void load(Scrutiny scrutiny) {
        upkeep.sweepSoon();
        if (files.isEmpty()) {
            replay.snapshotLoaded();
            return;
        }
        long newest = Collections.max(files);
        store.writer().execute(() -> {
            try {
                SnapshotFile file = open(newest, scrutiny);
                loop.post(() -> install(file), () -> SnapshotFile.closeQuietly(file));
            } catch (IOException e) {
                LOG.error("{} must be fetched from another member: {}", loop.label(), e.getMessage());
                loop.post(() -> {
                    loop.count("repair.snapshot");
                    damagedSlot = newest;
                    log.noteDamage(String.valueOf(e.getMessage()));
                    replay.snapshotLoaded();
                });
            }
        });
    }

    private SnapshotFile open(long newest, Scrutiny scrutiny) throws IOException {
        SnapshotFile file = store.open(newest);
        try {
            if (scrutiny == Scrutiny.DISTRUST && !file.manifests().isEmpty())
                throw new IOException("its state machine has found damage again after going back to its checkpoint");
            writing.checkpoints().check(file.manifests(), scrutiny == Scrutiny.HASHES);
            return file;
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    /** The slot that the durable snapshot covers; 0 if there is none. */
    public long slot() {
        return slot;
    }

    public long position() {
        return position;
    }

    /** What another snapshot would cost to write, leaving out the files that a checkpoint only links. */
    long costBytes() {
        return sizeBytes;
    }

    /** What another member may have to fetch. */
    public long stateBytes() {
        return sizeBytes + Manifest.bytesOf(manifests());
    }

    /** The checkpoints that the durable snapshot names. */
    List<Manifest> manifests() {
        return upkeep.manifests();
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
    public void distrust(long unreadableSlot) {
        upkeep.checkAllNow(); // a new checkpoint would share the damaged file, if it is one of those
        if (unreadableSlot != slot) return;
        loop.count("repair.snapshot");
        slot = 0;
        wanted = true;
    }

    @Override
    public void adopt(SnapshotFile file) {
        upkeep.forgetFetched();
        install(file);
    }

    @Override
    public void caughtUp() {
        upkeep.forgetFetched();
    }

    @Override
    public @Nullable List<Integer> machinesOnDisk() {
        return applier.machinesOnDisk();
    }

    private void install(SnapshotFile file) {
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
        saved(image.prefix(), image.position(), file.size(), file.manifests());
    }

    public void step(long now) {
        List<Integer> onDisk = applier.machinesOnDisk();
        if (onDisk == null || !replay.hasLoadedSnapshot()) return;
        if (!onDisk.isEmpty()) upkeep.step(now, slot, !taking && !prepared && !applier.isRestoring());
        boolean checkpoints = !onDisk.isEmpty() && levelAllowsCheckpoints.getAsBoolean();
        // A snapshot of the state that is being replaced could overwrite the one that replaces it.
        if (taking || !(isDue() || (checkpoints && lacksCheckpoint())) || divergence.isAdopting()) return;
        boolean possible = history.prefix() > 0 && applier.canFreezeAt(history.position());
        if (!possible || !loop.isDue(retryAt, now) || !earlyCommit.requestPrefixState()) return;
        if (!checkpoints) take(null);
        else if (prepared) take(new SnapshotWriting.Filled(randomIds.getAsLong(), onDisk, upkeep.manifests()));
        else prepare();
    }

    /** A checkpoint costs only what has changed, so its files do not count toward the size that must be logged first. */
    private boolean isDue() {
        long threshold = Math.max(limits.snapshotAfterBytes(), LOG_TO_SNAPSHOT_RATIO * sizeBytes);
        return wanted || (sequencer.orderedBytes() - orderedAtLast >= threshold && replay.isDone());
    }

    /** Whether the next start would have to read a whole stream, or would choose a snapshot that is known to be damaged. */
    private boolean lacksCheckpoint() {
        if (applier.isRestoring()) return false;
        return (slot > 0 && upkeep.manifests().isEmpty()) || (damagedSlot > slot && history.prefix() >= damagedSlot);
    }

    /** It passes through the writer, so a sweep that was asked for earlier is over before the new folders exist. */
    private void prepare() {
        taking = true;
        store.writer().execute(() -> {
            boolean ready = writing.prepare();
            loop.post(() -> {
                taking = false;
                wanted = true;
                prepared = ready;
                if (!ready) retryLater();
            });
        });
    }

    private void take(SnapshotWriting.@Nullable Filled filled) {
        wanted = false;
        prepared = false;
        taking = true;
        orderedAtLast = sequencer.orderedBytes();
        long takenSlot = history.prefix();
        long takenPosition = history.position();
        long takenGeneration = applier.isRestoring() ? 0 : applier.trail().generation();
        applier.freeze(filled == null ? OptionalLong.empty() : OptionalLong.of(filled.id()), sections -> {
            loop.post(divergence::checkSoon);
            store.writer().execute(() -> {
                Optional<SnapshotWriting.Written> written = writing.write(takenSlot, sections, filled);
                loop.post(() -> written.ifPresentOrElse(
                        durable -> taken(takenSlot, takenPosition, takenGeneration, durable), this::retryLater));
            });
        });
    }

    private void taken(long takenSlot, long takenPosition, long takenGeneration, SnapshotWriting.Written written) {
        taking = false;
        failing = false;
        loop.count(written.manifests().isEmpty() ? "snapshot.taken" : "checkpoint.taken");
        if (takenSlot >= slot) generation = takenGeneration;
        saved(takenSlot, takenPosition, written.size(), written.manifests());
    }

    private void retryLater() {
        taking = false;
        wanted = true;
        retryAt = loop.now() + RETRY_NANOS;
        failing = true;
        upkeep.sweepSoon();
        loop.count("snapshot.failed");
    }

    private void saved(long savedSlot, long savedPosition, long size, List<Manifest> manifests) {
        upkeep.sweepSoon();
        if (savedSlot >= slot) {
            upkeep.replace(manifests);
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
