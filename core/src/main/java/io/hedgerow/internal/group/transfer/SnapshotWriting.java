package io.hedgerow.internal.group.transfer;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.checkpoint.Checkpoints;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.base.DiskTrouble;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.storage.Manifest;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.storage.SnapshotStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The part of taking a snapshot that runs on the snapshot writer. Each method returns nothing if it has failed, and has then
 * told whoever must know.
 */
public record SnapshotWriting(
        ReplicaLoop loop, SnapshotStore store, Applier applier, Meters meters, Consumer<DiskTrouble> troubles) {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotWriting.class);

    /** What the machines on disk have put in folders, and the checkpoints that those may share files with. */
    record Filled(long id, List<Integer> machines, List<Manifest> previous) {}

    /** A durable snapshot. {@code size} is that of its own file. */
    record Written(long size, List<Manifest> manifests) {}

    /** Returns whether the machines are ready for a checkpoint. */
    boolean prepare() {
        try {
            if (!loop.isStopped()) applier.prepareCheckpoint();
            return true;
        } catch (Throwable e) {
            report(e, true);
            return false;
        }
    }

    /** Checkpoints become durable before the snapshot that names them is written. It closes the sections. */
    Optional<Written> write(long slot, List<Snapshot> sections, @Nullable Filled filled) {
        long start = loop.now();
        try {
            if (loop.isStopped()) return Optional.empty();
            List<Manifest> manifests = filled == null ? List.of() : seal(filled);
            long size = SnapshotFile.write(store.disk(), store.group(), slot, sections, manifests);
            meters.snapshotTime.accept(loop.now() - start);
            return Optional.of(new Written(size, manifests));
        } catch (Throwable e) {
            report(e, e instanceof DamagedStateException);
            return Optional.empty();
        } finally {
            sections.forEach(Snapshot::close);
        }
    }

    Checkpoints checkpoints() {
        return new Checkpoints(store.disk(), store.group());
    }

    private List<Manifest> seal(Filled filled) throws IOException {
        try {
            return checkpoints().seal(filled.id, filled.machines, filled.previous);
        } catch (IOException e) {
            // Trying again would link the same file, whose second sync would report success.
            troubles.accept(new DiskTrouble(DiskTrouble.Kind.UNSAVED, e.toString()));
            throw e;
        }
    }

    private void report(Throwable failure, boolean fromMachine) {
        DiskTrouble trouble = fromMachine ? DiskTrouble.behind(failure) : null;
        if (Fuse.isFatal(failure)) loop.fuse().blow(failure);
        else if (trouble != null) troubles.accept(trouble);
        else if (!loop.isStopped())
            LOG.error("{} could not save a snapshot, and will try again: {}", loop.label(), failure.toString());
    }
}
