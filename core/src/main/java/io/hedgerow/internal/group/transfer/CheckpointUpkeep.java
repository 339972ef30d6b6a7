package io.hedgerow.internal.group.transfer;

import io.hedgerow.internal.checkpoint.Checkpoints;
import io.hedgerow.internal.group.base.DiskTrouble;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.storage.Manifest;
import io.hedgerow.internal.storage.Manifest.Item;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Looks after the checkpoints of a replica's current snapshot. It deletes those that it has replaced, and reads the files
 * back slowly, so that damage is found while the other members can still mend it. It belongs to the loop.
 */
final class CheckpointUpkeep {
    private static final long FIRST_PASS_NANOS = TimeUnit.MINUTES.toNanos(10);
    private static final long PASS_PERIOD_NANOS = TimeUnit.HOURS.toNanos(24);
    /** About 16 MiB a second. */
    private static final long NANOS_PER_BYTE = 60;

    private final ReplicaLoop loop;
    private final Checkpoints checkpoints;
    private final Executor writer;
    private final Consumer<DiskTrouble> troubles;

    private List<Manifest> manifests = List.of();
    private boolean sweepDue;
    private boolean fetchedIsStale;
    /** The hashes of the files that the present pass has yet to read. It leaves out those that are made meanwhile. */
    private final Set<String> unread = new HashSet<>();

    private long readAt;
    private boolean reading;
    private boolean hurried;

    /** {@code writer} is the snapshot writer. All work on the folders runs there, and so in the order in which it is asked. */
    CheckpointUpkeep(ReplicaLoop loop, Checkpoints checkpoints, Executor writer, Consumer<DiskTrouble> troubles) {
        this.loop = loop;
        this.checkpoints = checkpoints;
        this.writer = writer;
        this.troubles = troubles;
        readAt = loop.now() + FIRST_PASS_NANOS;
    }

    List<Manifest> manifests() {
        return manifests;
    }

    /** Takes note of a new current snapshot. */
    void replace(List<Manifest> next) {
        manifests = next;
    }

    /** Has a sweep delete what transfers have gathered too. */
    void forgetFetched() {
        sweepDue = true;
        fetchedIsStale = true;
    }

    void sweepSoon() {
        sweepDue = true;
    }

    /** Reads every file now, since another member has got a bad one from here. */
    void checkAllNow() {
        if (hurried || manifests.isEmpty()) return;
        hurried = true;
        unread.clear();
        readAt = 0;
    }

    /** {@code quiet} says that no checkpoint is being made, and no machine is opening one. */
    void step(long now, long currentSlot, boolean quiet) {
        if (sweepDue && quiet) {
            boolean alsoFetched = fetchedIsStale;
            writer.execute(() -> checkpoints.sweep(currentSlot, alsoFetched));
            sweepDue = false;
            fetchedIsStale = false;
        }
        if (!manifests.isEmpty() && !reading && loop.isDue(readAt, now)) readNext(now);
    }

    private void readNext(long now) {
        readAt = now;
        if (unread.isEmpty()) Manifest.filesOf(manifests).forEach(item -> unread.add(item.hash()));
        for (Manifest manifest : manifests) {
            for (Item item : manifest.files()) {
                if (!unread.remove(item.hash())) continue;
                reading = true;
                writer.execute(() -> read(manifest, item));
                return;
            }
        }
        endPass(now);
    }

    private void read(Manifest manifest, Item item) {
        try {
            if (!loop.isStopped()) checkpoints.check(manifest, item, true);
        } catch (IOException e) {
            troubles.accept(new DiskTrouble(DiskTrouble.Kind.MISMATCH, String.valueOf(e.getMessage())));
            return;
        }
        loop.post(() -> {
            reading = false;
            if (readAt == 0 && unread.isEmpty()) return; // a hurried pass was asked for meanwhile
            if (unread.isEmpty()) endPass(loop.now());
            else readAt = loop.now() + (hurried ? 0 : item.length() * NANOS_PER_BYTE);
        });
    }

    private void endPass(long now) {
        unread.clear();
        hurried = false;
        readAt = now + PASS_PERIOD_NANOS;
        loop.wakeBy(readAt);
        loop.count("checkpoint.checked");
    }
}
