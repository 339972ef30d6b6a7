package io.hedgerow.internal.group;

import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Fuse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's one current snapshot: loading it at the start, and replacing it by a newer one. The log's floor rises to a
 * snapshot, and older files go, only once that snapshot is durable. At most one is being taken at a time.
 */
final class Snapshots {
    private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A group logs at least this many times its snapshot's size before the next, so that snapshots stay a side cost. */
    private static final int LOG_TO_SNAPSHOT_RATIO = 8;

    private final Replica replica;
    private final Environment environment;

    /** The slots of this group's files. All but the current one are deleted once that is known to be good. */
    private final List<Long> files;

    private boolean loaded;
    private long slot;
    private long position;
    private long sizeBytes;
    private long generation;
    private long preservedPosition;
    private long loggedBytes;
    private boolean wanted;
    private volatile boolean taking;
    private volatile boolean failing;
    private long retryAt;

    Snapshots(Replica replica, List<Long> files) {
        this.replica = replica;
        this.files = files;
        environment = replica.services.environment();
    }

    void load() {
        loaded = files.isEmpty();
        if (loaded) return;
        String name = SnapshotFile.name(replica.id(), Collections.max(files));
        environment.snapshotWriter().execute(() -> {
            try {
                SnapshotFile file = SnapshotFile.open(environment.disk(), name);
                replica.post(() -> adopt(file), () -> SnapshotFile.closeQuietly(file));
            } catch (IOException e) {
                LOG.error("{} must be fetched from another member: {}", replica, e.getMessage());
                replica.post(() -> {
                    replica.count("repair.snapshot");
                    replica.log.noteDamage(String.valueOf(e.getMessage()));
                    loaded = true;
                });
            }
        });
    }

    boolean isLoaded() {
        return loaded;
    }

    /** The slot that the durable snapshot covers; 0 if there is none. */
    long slot() {
        return slot;
    }

    long position() {
        return position;
    }

    long sizeBytes() {
        return sizeBytes;
    }

    /** Whether the durable snapshot is known to be of this {@linkplain Choice generation}, or a later one. */
    boolean holdsGeneration(long least) {
        return generation >= least;
    }

    boolean isTaking() {
        return taking;
    }

    List<Long> files() {
        return files;
    }

    /** Whether a snapshot is being taken, and the last attempt did not fail; for any thread. */
    boolean isWritingWell() {
        return taking && !failing;
    }

    void logged(long bytes) {
        loggedBytes += bytes;
    }

    /** Asks for a snapshot of the present prefix, unless one is being taken. */
    void renew() {
        if (taking) return;
        wanted = true;
        replica.wake();
    }

    /** Sees to it that a command which was applied here and then ruled out is in a snapshot, and so stays applied. */
    void preserve(long commandPosition) {
        if (commandPosition <= Math.max(position, preservedPosition)) return;
        LOG.error(
                "{} was told to skip position {}, which it has applied; it keeps that command",
                replica,
                commandPosition);
        replica.count("skip.too_late");
        preservedPosition = commandPosition;
        wanted = true; // even while one is being taken, since that may be older
    }

    /** Replaces a snapshot that could not be read. Until then the log is not trimmed. */
    void distrust(long damagedSlot) {
        if (damagedSlot != slot) return;
        replica.count("repair.snapshot");
        slot = 0;
        wanted = true;
    }

    /** Takes over a checked, durable snapshot, and moves the replica to it if it is ahead. */
    void adopt(SnapshotFile file) {
        History image = new History(replica.services.algorithms(), file.image());
        loaded = true;
        long prefix = replica.history().prefix();
        if (image.prefix() > prefix || (image.prefix() == prefix && replica.takeover.isUnderWay())) {
            loggedBytes = 0;
            generation = 0;
            replica.sequencer.install(image, file);
            replica.takeover.installed();
        } else {
            SnapshotFile.closeQuietly(file);
        }
        saved(image.prefix(), image.position(), file.size());
    }

    void step(long now) {
        long threshold = Math.max(replica.services.limits().snapshotAfterBytes(), LOG_TO_SNAPSHOT_RATIO * sizeBytes);
        boolean due = wanted || (loggedBytes >= threshold && replica.isReplayed());
        // A snapshot of the state that is being replaced could overwrite the one that replaces it.
        if (!due || !loaded || taking || replica.takeover.isUnderWay()) return;
        History history = replica.history();
        boolean possible = history.prefix() > 0 && replica.applier.canFreezeAt(history.position());
        if (possible && replica.isDue(retryAt, now) && replica.overtaker.requestPrefixState()) take();
    }

    private void take() {
        wanted = false;
        taking = true;
        loggedBytes = 0;
        History history = replica.history();
        long takenSlot = history.prefix();
        long takenPosition = history.position();
        long takenGeneration =
                replica.applier.isRestoring() ? 0 : replica.applier.trail().generation();
        byte[] image = history.image();
        replica.applier.freeze(views -> {
            replica.post(replica.crossCheck::checkSoon);
            environment.snapshotWriter().execute(() -> {
                List<Snapshot> sections = new ArrayList<>(views);
                sections.add(0, out -> out.write(image));
                write(takenSlot, takenPosition, takenGeneration, sections);
            });
        });
    }

    private void write(long takenSlot, long takenPosition, long takenGeneration, List<Snapshot> sections) {
        long start = replica.now();
        try {
            if (replica.isStopped()) return;
            long size = SnapshotFile.write(environment.disk(), replica.id(), takenSlot, sections);
            replica.services.meters().snapshotTime.accept(replica.now() - start);
            replica.post(() -> {
                taking = false;
                failing = false;
                replica.count("snapshot.taken");
                if (takenSlot >= slot) generation = takenGeneration;
                saved(takenSlot, takenPosition, size);
            });
        } catch (Throwable e) {
            if (Fuse.isFatal(e)) {
                replica.fuse().blow(e);
                return;
            }
            LOG.error("{} could not save a snapshot, and will try again: {}", replica, e.toString());
            replica.post(() -> {
                taking = false;
                wanted = true;
                retryAt = replica.now() + RETRY_NANOS;
                failing = true;
                replica.count("snapshot.failed");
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
            replica.log.raiseFloor(slot);
        }
        files.add(savedSlot);
        for (long other : files) {
            // A later one is damaged, and stays as evidence until it is overtaken.
            if (other < slot) replica.services.deleteSnapshot(replica.id(), other);
        }
        files.removeIf(other -> other <= slot);
        files.add(slot);
    }
}
