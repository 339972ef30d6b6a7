package io.hedgerow.rocksdb;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.Folder;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * Moves RocksDB's files between a work folder and a checkpoint. Data files never change, and are linked. The manifest is
 * copied, and RocksDB makes its other files anew. Its own checkpoints are not used, because they sync while commands wait.
 */
final class CheckpointFiles {
    private static final String DATA_SUFFIX = ".sst";

    private CheckpointFiles() {}

    /** Saves what has been flushed. */
    static void save(RocksDB db, Folder work, Folder target) throws IOException, RocksDBException {
        db.disableFileDeletions();
        try {
            RocksDB.LiveFiles live = db.getLiveFiles(false);
            for (String path : live.files) {
                String name = path.substring(path.lastIndexOf('/') + 1);
                if (name.endsWith(DATA_SUFFIX)) work.link(name, target);
                // What a compaction has appended since the list was made names files that are not in it.
                if (name.startsWith(Manifest.PREFIX)) Manifest.copy(work, name, live.manifestFileSize, target);
            }
        } catch (NoSuchFileException missing) {
            throw new DamagedStateException("RocksDB's file " + missing.getFile() + " is missing", missing);
        } finally {
            db.enableFileDeletions();
        }
    }

    static void load(Folder checkpoint, Folder work) throws IOException {
        List<String> names = checkpoint.list();
        List<String> manifests =
                names.stream().filter(name -> name.startsWith(Manifest.PREFIX)).toList();
        if (manifests.size() != 1 || !names.contains(RecentWrites.FILE)) {
            throw new DamagedStateException("the checkpoint lacks RocksDB's manifest or " + RecentWrites.FILE, null);
        }
        Manifest.copy(checkpoint, manifests.get(0), checkpoint.length(manifests.get(0)), work);
        for (String name : names) {
            if (name.endsWith(DATA_SUFFIX)) checkpoint.link(name, work);
        }
    }
}
