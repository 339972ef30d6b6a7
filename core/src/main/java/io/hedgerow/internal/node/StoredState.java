package io.hedgerow.internal.node;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.identity.Anchor;
import io.hedgerow.internal.identity.Fingerprint;
import io.hedgerow.internal.identity.Identity;
import io.hedgerow.internal.identity.Mark;
import io.hedgerow.internal.identity.PeerMarks;
import io.hedgerow.internal.identity.Seed;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.storage.GroupRecovery;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * A data directory as start-up finds it.
 *
 * @param nextRecord the number that the log's next record gets
 * @param snapshots the slots of the snapshot files, by group
 * @param seed the backup that the directory was restored from and has not run yet
 * @param marks how far this member has seen the others get, by storage id
 */
record StoredState(
        Identity identity,
        GroupRecovery recovery,
        long nextRecord,
        Map<Long, List<Long>> snapshots,
        Seed seed,
        Map<Long, Mark> marks) {
    /**
     * Checks that the directory is this member's and in known formats before it changes anything. Then it reads the log
     * and counts the start.
     */
    static StoredState open(NodeSettings settings, Environment environment, LogStore store) throws IOException {
        String name = settings.name();
        Disk disk = environment.disk();
        Identity saved = Identity.load(disk, settings.newestLevel());
        if (saved != null) {
            saved.requireName(name, disk);
            saved.requireRole(false, disk);
        }
        SnapshotFile.requireKnownFormats(disk);
        Seed seed = saved != null && saved.isRunning() ? Seed.NONE : Backup.seedOf(disk, settings.newestLevel());
        GroupRecovery recovery = new GroupRecovery();
        long next = store.recover(recovery);
        Map<Long, List<Long>> snapshots = SnapshotFile.survey(disk);
        if (saved == null && next > 2) {
            throw new IOException(disk.describe("identity") + " is missing, though the log is not empty. If the other"
                    + " members are healthy, move the directory aside and start this one empty.");
        }
        if (next == 1) {
            recovery.begin(store, saved != null && saved.isRunning(), disk.describe(""));
            next++;
        }
        Identity identity = saved != null ? saved : Identity.fresh(name, environment.random());
        if (!identity.isRunning() || !identity.lineage().isKnown())
            identity = identity.withToken(Fingerprint.ofToken(settings.clusterToken()));
        boolean copied = identity.isRunning() && identity.lineage().anchor().showsCopy(disk);
        Anchor anchor =
                settings.newestLevel() == Levels.FIRST ? Anchor.NONE : Anchor.create(disk, environment.random());
        identity = identity.with(identity.lineage().restarted(next - 1, copied, anchor, environment.random()));
        identity.save(disk);
        anchor.deleteOthers(disk);
        if (identity.isRunning()) Backup.discardSeed(disk);
        return new StoredState(identity, recovery, next, snapshots, seed, PeerMarks.load(disk));
    }
}
