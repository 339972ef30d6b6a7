package io.hedgerow.internal.group.transfer;

import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.group.apply.HashTrail;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.compare.DivergenceCheck;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.history.Entry;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.storage.SnapshotStore;
import io.hedgerow.internal.wire.Decoder;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves members that are catching up: from the log where it reaches back far enough, else from the snapshot. It belongs
 * to the loop, and reads files on the file worker.
 */
public final class Uploads {
    private static final Logger LOG = LoggerFactory.getLogger(Uploads.class);
    private static final long FORGET_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** A member asks for nothing while it checks and restores a large snapshot, and then needs the log after it. */
    private static final long FORGET_WHILE_BEHIND_NANOS = TimeUnit.MINUTES.toNanos(30);

    /** One member's catch-up. The open file keeps its snapshot readable after a newer one has replaced it. */
    private static final class Upload {
        long needsAfter;
        long lastAskedAt;
        long prefixWhenAsked;
        long wantedBytes;
        boolean busy;
        long snapshotSlot;

        /** Owned by the file worker. */
        @Nullable
        DiskFile file;
    }

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Outbox outbox;
    private final GroupLog log;
    private final Progress progress;
    private final Snapshots snapshots;
    private final DivergenceCheck divergence;
    private final HashTrail trail;
    private final SnapshotStore store;
    private final Limits limits;
    private final Map<Long, Upload> uploads = new LinkedHashMap<>(2);

    public Uploads(
            ReplicaLoop loop,
            History history,
            Peers peers,
            Outbox outbox,
            GroupLog log,
            Progress progress,
            Snapshots snapshots,
            DivergenceCheck divergence,
            HashTrail trail,
            SnapshotStore store,
            Limits limits) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.outbox = outbox;
        this.log = log;
        this.progress = progress;
        this.snapshots = snapshots;
        this.divergence = divergence;
        this.trail = trail;
        this.store = store;
        this.limits = limits;
    }

    /** Reads a message from a member that is catching up, and returns what acts on it. */
    public Runnable decode(Message kind, long from, Decoder in) {
        long slot = in.varint();
        if (kind == Message.SNAPSHOT_DAMAGED) return () -> snapshots.distrust(slot);
        long offsetOrGeneration = kind == Message.FETCH ? 0 : in.varint();
        long chunks = in.varint();
        if (kind == Message.FETCH) return () -> onFetch(from, slot, chunks);
        if (kind == Message.CHUNK_REQUEST) return () -> onChunkRequest(from, slot, offsetOrGeneration, chunks);
        return () -> onStateRequest(from, slot, offsetOrGeneration, chunks);
    }

    private void onFetch(long from, long after, long chunks) {
        Upload upload = begin(from, after, chunks);
        if (upload == null) return;
        long prefix = history.prefix();
        long[] records = log.index.recordsAfter(after, GroupLog.MAX_READ);
        log.read(
                records,
                upload.wantedBytes,
                entries -> loop.run(() -> {
                    if (!entries.isEmpty() && entries.get(0).decision().follows(after)) {
                        answer(
                                from,
                                upload,
                                entries.stream().map(Entry::decision).toList());
                    } else if (snapshots.slot() > after) {
                        sendChunk(from, upload, snapshots.slot(), 0);
                    } else {
                        // If we decided these slots and cannot read them, our log is damaged. Take a snapshot, and the
                        // peer's next request will get that instead.
                        if (prefix > after) snapshots.renew();
                        answer(from, upload, List.of());
                    }
                }));
    }

    private void onChunkRequest(long from, long slot, long offset, long chunks) {
        Upload upload = begin(from, slot, chunks);
        if (upload == null) return;
        if (slot == upload.snapshotSlot || slot == snapshots.slot()) sendChunk(from, upload, slot, offset);
        else answer(from, upload, List.of());
    }

    /** Serves a member that wants this replica's state in place of its own. It asks until there is such a snapshot. */
    private void onStateRequest(long from, long leastSlot, long generation, long chunks) {
        Upload upload = begin(from, leastSlot, chunks);
        if (upload == null) return;

        if (snapshots.slot() >= leastSlot && snapshots.holdsGeneration(generation)) {
            sendChunk(from, upload, snapshots.slot(), 0);
            return;
        }
        boolean able = history.prefix() >= leastSlot && trail.generation() >= generation;
        if (able) snapshots.renew();
        answer(from, upload, List.of());
    }

    /** The lowest slot after which some member that is catching up still needs the log. */
    long neededAfter() {
        long lowest = Long.MAX_VALUE;
        for (Upload upload : uploads.values()) lowest = Math.min(lowest, upload.needsAfter);
        return lowest;
    }

    public void step(long now) {
        if (uploads.isEmpty()) return;
        uploads.entrySet().removeIf(entry -> {
            Upload upload = entry.getValue();
            upload.needsAfter = Math.max(upload.needsAfter, progress.prefixOf(entry.getKey()));
            boolean behind =
                    peers.reachable(entry.getKey()) && progress.prefixOf(entry.getKey()) < upload.prefixWhenAsked;
            long patience = behind ? FORGET_WHILE_BEHIND_NANOS : FORGET_NANOS;
            boolean over = loop.isDue(upload.lastAskedAt + patience, now) && !upload.busy;
            if (over) close(upload);
            return over;
        });
    }

    public void stop() {
        uploads.values().forEach(this::close);
        uploads.clear();
    }

    private @Nullable Upload begin(long member, long needsAfter, long chunks) {
        Upload upload = uploads.computeIfAbsent(member, id -> new Upload());
        if (upload.busy) return null;
        upload.busy = true;

        upload.wantedBytes = Math.max(1, Math.min(chunks, limits.maxChunks())) * limits.chunkBytes();
        upload.needsAfter = needsAfter;
        upload.lastAskedAt = loop.now();
        upload.prefixWhenAsked = history.prefix();
        return upload;
    }

    private void answer(long member, Upload upload, List<Decision> decisions) {
        upload.busy = false;
        close(upload);
        outbox.send(member, Message.DECISIONS, out -> out.list(decisions, Decision::write));
    }

    private void sendChunk(long member, Upload upload, long slot, long offset) {
        if (!divergence.mayShareState()) {
            answer(member, upload, List.of());
            return;
        }
        if (offset == 0 || slot != upload.snapshotSlot) close(upload);
        upload.snapshotSlot = slot;
        upload.needsAfter = slot;
        long wantedBytes = upload.wantedBytes;
        store.reader().execute(() -> {
            try {
                if (upload.file == null) upload.file = store.disk().open(store.nameOf(slot));
                long size = upload.file.size();
                if (offset < 0 || offset >= size) throw new EOFException("offset " + offset + " is outside the file");
                byte[] chunk = new byte[(int) Math.min(wantedBytes, size - offset)];
                upload.file.read(ByteBuffer.wrap(chunk), offset);
                loop.post(() -> {
                    upload.busy = false;
                    outbox.send(
                            member,
                            Message.CHUNK,
                            out -> out.varint(slot).varint(size).varint(offset).bytes(chunk));
                });
            } catch (IOException e) {
                LOG.warn("{} could not read its snapshot for another member: {}", loop.label(), e.toString());
                loop.post(() -> {
                    snapshots.distrust(slot);
                    answer(member, upload, List.of());
                });
            }
        });
    }

    private void close(Upload upload) {
        if (upload.snapshotSlot == 0) return;
        upload.snapshotSlot = 0;
        store.reader().execute(() -> {
            SnapshotFile.closeQuietly(upload.file);
            upload.file = null;
        });
    }
}
