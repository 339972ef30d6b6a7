package io.hedgerow.internal.storage;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.Environment;
import java.io.IOException;
import java.util.concurrent.Executor;

/**
 * One group's snapshot files, and the threads on which to touch them.
 *
 * @param writer for work that can take long: writing, checking and deleting whole snapshots
 * @param reader for short reads, which must not wait behind that
 */
public record SnapshotStore(long group, Disk disk, Executor writer, Executor reader) {
    public static SnapshotStore of(long group, Environment environment) {
        return new SnapshotStore(group, environment.disk(), environment.snapshotWriter(), environment.fileWorker());
    }

    public String nameOf(long slot) {
        return SnapshotFile.name(group, slot);
    }

    /** Opens and checks a snapshot. It blocks. */
    public SnapshotFile open(long slot) throws IOException {
        return SnapshotFile.open(disk, nameOf(slot));
    }

    /** Deletes a snapshot's file off the loop, after any work on it that is already queued. */
    public void delete(long slot) {
        writer.execute(() -> SnapshotFile.deleteQuietly(disk, nameOf(slot)));
    }
}
