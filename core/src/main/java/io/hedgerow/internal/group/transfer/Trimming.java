package io.hedgerow.internal.group.transfer;

import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.Retention;

/** A replica's side of trimming the shared log: it takes a snapshot, or logs again what it still needs. On the loop. */
public final class Trimming implements Retention.Tenant {
    private static final int MIN_INDEXED_SLOTS = 10_000;
    /** How many times its usual size the log may reach for the sake of a member that is catching up. */
    private static final int CATCH_UP_ALLOWANCE = 8;

    private final ReplicaLoop loop;
    private final History history;
    private final GroupLog log;
    private final Replay replay;
    private final Snapshots snapshots;
    private final Uploads uploads;
    private final Limits limits;
    private boolean relocating;

    public Trimming(
            ReplicaLoop loop,
            History history,
            GroupLog log,
            Replay replay,
            Snapshots snapshots,
            Uploads uploads,
            Limits limits) {
        this.loop = loop;
        this.history = history;
        this.log = log;
        this.replay = replay;
        this.snapshots = snapshots;
        this.uploads = uploads;
        this.limits = limits;
    }

    @Override
    public long commandsAbove(long boundary) {
        return log.index.commandsAbove(boundary, history.position());
    }

    @Override
    public boolean needsWholeLog() {
        return log.lostVotesBeyond(log.reach()) || (!loop.isStopped() && !replay.isDone());
    }

    @Override
    public boolean prepare(long boundary, long logBytes, boolean pressed, boolean crowded) {
        log.moveAbove(boundary);
        long lastLost = log.index.lastSlotBelow(boundary);
        if (lastLost > snapshots.slot()) {
            if (loop.isStopped()) relocate(boundary);
            else if (pressed || logBytes > snapshots.costBytes() || indexesTooMuch()) snapshots.renew();
            return false;
        }
        boolean withinAllowance = logBytes / CATCH_UP_ALLOWANCE < Math.max(limits.keepBytes(), snapshots.stateBytes());
        return lastLost <= uploads.neededAfter() || crowded || !withinAllowance;
    }

    @Override
    public void forgetBelow(long boundary) {
        log.index.dropThrough(log.index.lastSlotBelow(boundary));
    }

    /** The index is on the heap, and a large state under a light load would let it grow for a long time. */
    private boolean indexesTooMuch() {
        return log.index.size() > Math.max(limits.keepCommands(), MIN_INDEXED_SLOTS);
    }

    /** A halted replica can take no snapshot, so its entries are logged again instead of holding up all the others. */
    private void relocate(long boundary) {
        if (relocating) return;
        relocating = true;
        long[] records = log.index.recordsBelow(boundary, snapshots.slot(), GroupLog.MAX_READ);
        log.read(records, limits.chunkBytes(), entries -> {
            relocating = false;
            entries.forEach(log::append);
        });
    }
}
