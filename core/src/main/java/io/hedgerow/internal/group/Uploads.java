package io.hedgerow.internal.group;

import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.settings.Limits;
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

/** Serves members that are catching up: from the log where it reaches back far enough, else from the snapshot. */
final class Uploads {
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

    private final Replica replica;
    private final Map<Long, Upload> uploads = new LinkedHashMap<>(2);

    Uploads(Replica replica) {
        this.replica = replica;
    }

    void onFetch(long from, long after, long chunks) {
        Upload upload = begin(from, after, chunks);
        if (upload == null) return;
        long prefix = replica.history().prefix();
        long[] records = replica.log.index.recordsAfter(after, GroupLog.MAX_READ);
        replica.log.read(
                records,
                upload.wantedBytes,
                entries -> replica.run(() -> {
                    if (!entries.isEmpty() && entries.get(0).decision().follows(after)) {
                        answer(
                                from,
                                upload,
                                entries.stream().map(Entry::decision).toList());
                    } else if (replica.snapshots.slot() > after) {
                        sendChunk(from, upload, replica.snapshots.slot(), 0);
                    } else {
                        // Damage, then. A snapshot puts it out of use.
                        if (prefix > after) replica.snapshots.renew();
                        answer(from, upload, List.of());
                    }
                }));
    }

    void onChunkRequest(long from, long slot, long offset, long chunks) {
        Upload upload = begin(from, slot, chunks);
        if (upload == null) return;
        if (slot == upload.snapshotSlot || slot == replica.snapshots.slot()) sendChunk(from, upload, slot, offset);
        else answer(from, upload, List.of());
    }

    /** Serves a member that wants this replica's state in place of its own. It asks until there is such a snapshot. */
    void onStateRequest(long from, long leastSlot, long generation, long chunks) {
        Upload upload = begin(from, leastSlot, chunks);
        if (upload == null) return;
        Snapshots snapshots = replica.snapshots;
        if (snapshots.slot() >= leastSlot && snapshots.holdsGeneration(generation)) {
            sendChunk(from, upload, snapshots.slot(), 0);
            return;
        }
        boolean able = replica.history().prefix() >= leastSlot
                && replica.applier.trail().generation() >= generation;
        if (able) snapshots.renew();
        answer(from, upload, List.of());
    }

    /** The lowest slot after which some member that is catching up still needs the log. */
    long neededAfter() {
        long lowest = Long.MAX_VALUE;
        for (Upload upload : uploads.values()) lowest = Math.min(lowest, upload.needsAfter);
        return lowest;
    }

    void step(long now) {
        if (uploads.isEmpty()) return;
        uploads.entrySet().removeIf(entry -> {
            Upload upload = entry.getValue();
            upload.needsAfter = Math.max(upload.needsAfter, replica.progress.prefixOf(entry.getKey()));
            boolean behind = replica.peers().reachable(entry.getKey())
                    && replica.progress.prefixOf(entry.getKey()) < upload.prefixWhenAsked;
            long patience = behind ? FORGET_WHILE_BEHIND_NANOS : FORGET_NANOS;
            boolean over = replica.isDue(upload.lastAskedAt + patience, now) && !upload.busy;
            if (over) close(upload);
            return over;
        });
    }

    void stop() {
        uploads.values().forEach(this::close);
        uploads.clear();
    }

    private @Nullable Upload begin(long member, long needsAfter, long chunks) {
        Upload upload = uploads.computeIfAbsent(member, id -> new Upload());
        if (upload.busy) return null;
        upload.busy = true;
        Limits limits = replica.services.limits();
        upload.wantedBytes = Math.max(1, Math.min(chunks, limits.maxChunks())) * limits.chunkBytes();
        upload.needsAfter = needsAfter;
        upload.lastAskedAt = replica.now();
        upload.prefixWhenAsked = replica.history().prefix();
        return upload;
    }

    private void answer(long member, Upload upload, List<Decision> decisions) {
        upload.busy = false;
        close(upload);
        replica.send(member, Message.DECISIONS, out -> out.list(decisions, Decision::write));
    }

    private void sendChunk(long member, Upload upload, long slot, long offset) {
        if (!replica.crossCheck.mayShareState()) {
            answer(member, upload, List.of());
            return;
        }
        if (offset == 0 || slot != upload.snapshotSlot) close(upload);
        upload.snapshotSlot = slot;
        upload.needsAfter = slot;
        long wantedBytes = upload.wantedBytes;
        Environment environment = replica.services.environment();
        environment.fileWorker().execute(() -> {
            try {
                if (upload.file == null) upload.file = environment.disk().open(SnapshotFile.name(replica.id(), slot));
                long size = upload.file.size();
                if (offset < 0 || offset >= size) throw new EOFException("offset " + offset + " is outside the file");
                byte[] chunk = new byte[(int) Math.min(wantedBytes, size - offset)];
                upload.file.read(ByteBuffer.wrap(chunk), offset);
                replica.post(() -> {
                    upload.busy = false;
                    replica.send(
                            member,
                            Message.CHUNK,
                            out -> out.varint(slot).varint(size).varint(offset).bytes(chunk));
                });
            } catch (IOException e) {
                LOG.warn("{} could not read its snapshot for another member: {}", replica, e.toString());
                replica.post(() -> {
                    replica.snapshots.distrust(slot);
                    answer(member, upload, List.of());
                });
            }
        });
    }

    private void close(Upload upload) {
        if (upload.snapshotSlot == 0) return;
        upload.snapshotSlot = 0;
        replica.services.environment().fileWorker().execute(() -> {
            SnapshotFile.closeQuietly(upload.file);
            upload.file = null;
        });
    }
}
