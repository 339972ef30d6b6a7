package io.hedgerow.internal.cluster;

import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.shard.Shard;
import io.hedgerow.internal.shard.Shards;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.storage.GroupLog;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets rid of replicas that have moved away. A replica stops, its records are voided by one that is synced, and only then
 * do its files go. In the other order, a crash could leave a member that takes itself for a voter and has lost its snapshot.
 * It belongs to the node's loop.
 */
final class Disposal {
    private static final Logger LOG = LoggerFactory.getLogger(Disposal.class);

    private final Shards shards;
    private final BiConsumer<Long, Runnable> deleteFiles;
    private final Meters meters;
    private final LongConsumer onGone;
    private final Set<Long> dropping = new HashSet<>();

    /** {@code onGone} is called on any thread, and must lead to {@link #finished}. */
    Disposal(Shards shards, BiConsumer<Long, Runnable> deleteFiles, Meters meters, LongConsumer onGone) {
        this.shards = shards;
        this.deleteFiles = deleteFiles;
        this.meters = meters;
        this.onGone = onGone;
    }

    /**
     * @param group null if only what recovery found is left of it
     * @param log null if that is only files
     */
    void drop(long id, @Nullable LocalGroup group, @Nullable GroupLog log) {
        dropping.add(id);
        meters.count("replica.dropping");
        Runnable sweep = () -> deleteFiles.accept(id, () -> onGone.accept(id));
        if (log == null) sweep.run();
        else if (group == null) shards.tell(id, shard -> log.drop(sweep));
        else shards.tell(id, shard -> dropRunning(shard, group, log, sweep));
    }

    /** Until this is false again, a new replica of the group would share files with the old. */
    boolean isDropping(long id) {
        return dropping.contains(id);
    }

    boolean isIdle() {
        return dropping.isEmpty();
    }

    void finished(long id) {
        dropping.remove(id);
        meters.count("replica.dropped");
    }

    private static void dropRunning(Shard shard, LocalGroup group, GroupLog log, Runnable sweep) {
        LOG.info("Dropping {}, which has moved to other members", group.replica());
        shard.release(group.definition().id());
        CompletableFuture<Void> closed = group.stop(group.replica() + " has moved to other members");
        log.drop(() -> {
            group.delete();
            closed.thenRun(sweep);
        });
    }
}
