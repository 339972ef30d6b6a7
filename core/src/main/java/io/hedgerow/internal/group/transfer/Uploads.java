package io.hedgerow.internal.group.transfer;

import io.hedgerow.internal.checkpoint.Checkpoints;
import io.hedgerow.internal.checkpoint.OutgoingFiles;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.env.Fuse;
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
import io.hedgerow.internal.storage.FileStreams;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.Manifest;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.storage.SnapshotStore;
import io.hedgerow.internal.wire.Decoder;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionException;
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

    /** One member's catch-up. */
    private static final class Upload {
        long needsAfter;
        long lastAskedAt;
        long prefixWhenAsked;
        long wantedBytes;
        boolean busy;
        long snapshotSlot;

        Set<Integer> machinesOnDisk = Set.of();
        boolean sendsExport;

        @Nullable
        Export export;

        /** Owned by the file worker. */
        @Nullable
        OutgoingFiles files;
    }

    /** A snapshot of streams that was written for one member. Its file is open, and has no name. */
    private record Export(long slot, long generation, OutgoingFiles file) {}

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Outbox outbox;
    private final GroupLog log;
    private final Progress progress;
    private final Snapshots snapshots;
    private final DivergenceCheck divergence;
    private final HashTrail trail;
    private final Exports exports;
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
            Exports exports,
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
        this.exports = exports;
        this.store = store;
        this.limits = limits;
    }

    /** Reads a message from a member that is catching up, and returns what acts on it. */
    public Runnable decode(Message kind, long from, Decoder in) {
        long slot = in.varint();
        if (kind == Message.SNAPSHOT_DAMAGED) return () -> onDamaged(from, slot);
        long offsetOrGeneration = kind == Message.FETCH ? 0 : in.varint();
        long chunks = in.varint();
        Set<Integer> onDisk = new TreeSet<>();
        while (in.remaining() > 0) onDisk.add(in.u8());
        return () -> {
            Upload upload = begin(from, slot, chunks);
            if (upload == null) return;
            if (kind == Message.CHUNK_REQUEST) {
                onChunkRequest(from, upload, slot, offsetOrGeneration);
                return;
            }
            upload.machinesOnDisk = onDisk;
            if (kind == Message.FETCH) onFetch(from, upload, slot);
            else onStateRequest(from, upload, slot, offsetOrGeneration);
        };
    }

    private void onDamaged(long from, long slot) {
        Upload upload = uploads.get(from);
        if (upload != null && upload.sendsExport && !upload.busy) forget(upload);
        else snapshots.distrust(slot);
    }

    private void onFetch(long from, Upload upload, long after) {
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
                        sendSnapshot(from, upload, after + 1, 0);
                    } else {
                        // If we decided these slots and cannot read them, our log is damaged. Take a snapshot, and the
                        // peer's next request will get that instead.
                        if (prefix > after) snapshots.renew();
                        answer(from, upload, List.of());
                    }
                }));
    }

    private void onChunkRequest(long from, Upload upload, long slot, long offset) {
        if (slot == upload.snapshotSlot || slot == snapshots.slot()) sendChunk(from, upload, slot, offset);
        else answer(from, upload, List.of());
    }

    /** Serves a member that wants this replica's state in place of its own. It asks until there is such a snapshot. */
    private void onStateRequest(long from, Upload upload, long leastSlot, long generation) {

        if (snapshots.slot() >= leastSlot && snapshots.holdsGeneration(generation)) {
            sendSnapshot(from, upload, leastSlot, generation);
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
            if (over) forget(upload);
            return over;
        });
    }

    public void stop() {
        uploads.values().forEach(this::forget);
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

    /** Begins with the current snapshot or, for a member that cannot open its checkpoints, with streams made for it. */
    private void sendSnapshot(long member, Upload upload, long leastSlot, long leastGeneration) {
        close(upload);
        Export export = upload.export;
        if (snapshots.manifests().stream().allMatch(each -> upload.machinesOnDisk.contains(each.machine()))) {
            sendChunk(member, upload, snapshots.slot(), 0);
        } else if (export != null && export.slot >= leastSlot && export.generation >= leastGeneration) {
            sendExport(member, upload, export);
        } else if (divergence.mayShareState()) {
            export(member, upload);
        } else {
            answer(member, upload, List.of());
        }
    }

    /** The member gets no answer meanwhile. If it tires of waiting, the export is kept for its next request. */
    private void export(long member, Upload upload) {
        forget(upload);
        exports.freeze().thenApplyAsync(this::write, store.writer()).whenComplete((export, failure) -> {
            if (failure == null) {
                loop.post(() -> sendExport(member, upload, export), export.file::close);
            } else if (Fuse.isFatal(failure)) {
                loop.fuse().blow(failure);
            } else {
                LOG.warn("{} could not write its state for another member: {}", loop.label(), failure.getMessage());
                loop.post(() -> answer(member, upload, List.of()));
            }
        });
    }

    private void sendExport(long member, Upload upload, Export export) {
        upload.export = export;
        upload.snapshotSlot = export.slot;
        upload.sendsExport = true;
        sendChunk(member, upload, export.slot, 0);
    }

    private Export write(Exports.Frozen frozen) {
        String name = SnapshotFile.partName(store.group(), "exporting");
        DiskFile file = null;
        try (frozen) {
            file = store.disk().create(name);
            store.disk().delete(name);
            long size = frozen.writeTo(new FileStreams.Output(file));
            loop.post(() -> loop.count("snapshot.exported"));
            return new Export(frozen.slot(), frozen.generation(), new OutgoingFiles(file, size));
        } catch (IOException | RuntimeException e) {
            SnapshotFile.closeQuietly(file);
            throw new CompletionException(e);
        }
    }

    private void sendChunk(long member, Upload upload, long slot, long offset) {
        if (!divergence.mayShareState()) {
            answer(member, upload, List.of());
            return;
        }
        if (slot != upload.snapshotSlot) close(upload);
        upload.snapshotSlot = slot;
        upload.needsAfter = slot;
        long wantedBytes = upload.wantedBytes;
        List<Manifest> manifests = snapshots.manifests();
        Export export = upload.sendsExport ? upload.export : null;
        store.reader().execute(() -> {
            try {
                OutgoingFiles files = export != null ? export.file : open(upload, slot, manifests);
                long size = files.snapshotBytes();
                byte[] chunk = files.read(offset, wantedBytes);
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

    private OutgoingFiles open(Upload upload, long slot, List<Manifest> manifests) throws IOException {
        if (upload.files == null)
            upload.files = OutgoingFiles.open(new Checkpoints(store.disk(), store.group()), slot, manifests);
        return upload.files;
    }

    private void forget(Upload upload) {
        close(upload);
        Export unused = upload.export;
        upload.export = null;
        if (unused != null) store.reader().execute(unused.file::close);
    }

    private void close(Upload upload) {
        if (upload.snapshotSlot == 0) return;
        upload.snapshotSlot = 0;
        upload.sendsExport = false;
        store.reader().execute(() -> {
            SnapshotFile.closeQuietly(upload.files);
            upload.files = null;
        });
    }
}
