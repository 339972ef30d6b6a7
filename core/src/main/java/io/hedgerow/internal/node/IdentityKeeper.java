package io.hedgerow.internal.node;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.group.SnapshotFile;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the node's durable identity on the loop, and saves changes to it one at a time. */
final class IdentityKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(IdentityKeeper.class);

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Environment environment;
    private final Consumer<Exception> onFailure;
    private volatile Identity current;
    private boolean saving;

    /** Owned by the file worker. */
    private boolean awaitingRoom;

    IdentityKeeper(Environment environment, Identity saved, Consumer<Exception> onFailure) {
        this.environment = environment;
        this.onFailure = onFailure;
        current = saved;
    }

    Identity current() {
        return current;
    }

    /**
     * Saves a change and then makes it current. If another is under way, the caller tries later.
     *
     * @param then given the snapshots that a founder restored from a backup begins with
     */
    void change(Identity next, Consumer<Map<Long, List<Long>>> then) {
        if (saving) return;
        saving = true;
        save(next, then);
    }

    private void save(Identity next, Consumer<Map<Long, List<Long>>> then) {
        boolean entering = next.isRunning() && !current.isRunning();
        boolean seeded = entering && next.roster().seed() != 0 && next.roster().includes(next.storageId());
        environment.fileWorker().execute(() -> {
            try {
                Disk disk = environment.disk();
                if (seeded) Backup.plant(disk, next.roster());
                next.save(disk);
                awaitingRoom = false;
                if (entering) Backup.discardSeed(disk);
                Map<Long, List<Long>> planted = seeded ? SnapshotFile.survey(disk) : Map.of();
                environment.loop().execute(() -> {
                    saving = false;
                    current = next;
                    then.accept(planted);
                });
            } catch (DiskFullException e) {
                // One of the two files may have the change by now, so it cannot be given up for another.
                if (!awaitingRoom) LOG.error("{}. This member waits for space to be freed.", e.getMessage());
                awaitingRoom = true;
                environment.loop().execute(() -> environment.loop().schedule(RETRY_NANOS, () -> save(next, then)));
            } catch (IOException e) {
                environment.loop().execute(() -> onFailure.accept(e));
            }
        });
    }
}
