package io.hedgerow.internal.group.transfer;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.compare.Adoption;
import io.hedgerow.internal.group.order.FetchedDecisions;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.history.Entry;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Capacity;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.storage.SnapshotStore;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a replica that is behind up to date, one bounded chunk at a time: from its own log if that has what comes
 * next, as it does after a restart, and otherwise from any member that is further on. It belongs to the loop.
 */
public final class CatchUp {
    private static final Logger LOG = LoggerFactory.getLogger(CatchUp.class);
    private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long FEED_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MAX_DOUBLINGS = 3;

    /** Several seconds' worth. Time alone would not do, since the rate limit can space chunks further apart. */
    private static final int FAILURES_BEFORE_ABANDONING = 12;

    /** Where a fetched snapshot goes. */
    public interface Installer {
        /** Whether the replica is writing a snapshot of its own, which could overwrite one that is fetched meanwhile. */
        boolean isTaking();

        /** The indexes of the machines that can open a checkpoint; null until that is known. */
        @Nullable
        List<Integer> machinesOnDisk();

        /** The replica is level with the others, so files that an unfinished transfer has left are of no use. */
        default void caughtUp() {}

        /** Takes over a checked, durable snapshot, and moves the replica to it if it is ahead. */
        void adopt(SnapshotFile file);
    }

    private enum State {
        IDLE,
        /** Waiting for room in the node, for a local read, or for a chunk to be saved. */
        BUSY,
        /** Waiting for another member. */
        ASKING
    }

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Outbox outbox;
    private final GroupLog log;
    private final Role role;
    private final Replay replay;
    private final Progress progress;
    private final FetchedDecisions fetched;
    private final Adoption adoption;
    private final Installer installer;
    private final BooleanSupplier applierIsBehind;
    private final SnapshotStore store;
    private final Capacity capacity;
    private final Limits limits;
    private final PushedDecisions pushed;
    private State state = State.IDLE;
    private boolean holdsRoom;
    private boolean mayHaveLeftovers = true;
    private int borrowedChunks;
    /** How many chunks to ask for at once. At one for each round trip, it could never overtake a busy, distant group. */
    private int stride = 1;

    private long source = Host.NOBODY;
    private long askedAt;
    private long resumeAt;
    private int failures;
    private long ownLogFailedAt = -1;

    /** Until when this learner counts on being sent the next decisions. */
    private long fedUntil;

    /** The voter that waits to hear how far its decisions have brought this learner. */
    private long feeder = Host.NOBODY;

    private long graceTarget;
    private long graceEndsAt;
    private @Nullable Download download;

    public CatchUp(
            ReplicaLoop loop,
            History history,
            Peers peers,
            Outbox outbox,
            GroupLog log,
            Role role,
            Replay replay,
            Progress progress,
            FetchedDecisions fetched,
            Adoption adoption,
            Installer installer,
            BooleanSupplier applierIsBehind,
            SnapshotStore store,
            Capacity capacity,
            Limits limits) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.outbox = outbox;
        this.log = log;
        this.role = role;
        this.replay = replay;
        this.progress = progress;
        this.fetched = fetched;
        this.adoption = adoption;
        this.installer = installer;
        this.applierIsBehind = applierIsBehind;
        this.store = store;
        this.capacity = capacity;
        this.limits = limits;
        pushed = new PushedDecisions((long) limits.maxChunks() * limits.chunkBytes());
    }

    public void step(long now) {
        if (state == State.ASKING && (!peers.reachable(source) || loop.isDue(timeoutAt(), now))) fail(now);
        boolean adopting = adoption.isAdopting();
        if (adopting) fetched.clear();
        if (adopting && installer.isTaking()) return;
        if (feeder != Host.NOBODY) progress.tell(feeder);
        feeder = Host.NOBODY;
        takePushed(now);
        if (state != State.IDLE || !fetched.isEmpty() || !replay.hasLoadedSnapshot()) return;
        if (installer.machinesOnDisk() == null) return;
        if (download != null && isPointless(download)) dropDownload();
        if (mayHaveLeftovers && download == null && !adopting && isLevel()) {
            mayHaveLeftovers = false;
            installer.caughtUp();
        }
        boolean wanted = adopting || canReplay() || download != null || shouldFetch(now);
        if (!wanted || !loop.isDue(resumeAt, now) || applierIsBehind.getAsBoolean()) return;
        if (log.isCongested() && !canReplay()) {
            loop.wakeBy(now + PAUSE_NANOS);
            return;
        }
        state = State.BUSY;
        capacity.beginFetch(() -> loop.post(this::fetch, () -> capacity.endFetch(0)));
    }

    /** Reads a {@link Message#PUSH} or an answer to one of this part's requests, and returns what acts on it. */
    public Runnable decode(Message kind, long from, Decoder in) {
        if (kind == Message.DECISIONS || kind == Message.PUSH) {
            List<Decision> decisions = in.list(Decision::read);
            return kind == Message.PUSH ? () -> onPush(from, decisions) : () -> onDecisions(from, decisions);
        }
        long slot = in.varint();
        long size = in.varint();
        long offset = in.varint();
        byte[] bytes = in.bytes();
        return () -> onChunk(from, slot, size, offset, bytes);
    }

    private void onPush(long from, List<Decision> decisions) {
        pushed.add(decisions);
        feeder = from;
        takePushed(loop.now());
    }

    /** Not while the replica reads its own log: the two would be mixed up, and only one of them is logged again. */
    private void takePushed(long now) {
        if (pushed.isEmpty() || !fetched.isEmpty() || !replay.isDone() || canReplay()) return;
        if (adoption.isAdopting() || applierIsBehind.getAsBoolean() || log.isCongested()) return;
        List<Decision> next = pushed.takeAfter(history.prefix());
        if (!next.isEmpty()) {
            loop.count("catch_up.pushed");
            fetched.add(next, false);
            fedUntil = now + FEED_NANOS;
            loop.wake();
        } else if (!pushed.isEmpty()) {
            fedUntil = 0;
        }
    }

    private void onDecisions(long from, List<Decision> decisions) {
        if (state != State.ASKING || from != source) return;
        if (decisions.isEmpty()) {
            dropDownload();
            fail(loop.now());
            return;
        }
        loop.count("catch_up.log");
        fetched.add(decisions, false);
        adjustStride();
        if (decisions.get(decisions.size() - 1).slot() < progress.prefixOf(from)) fetched.setUrgent(true);
        failures = 0;
        becomeIdle();
    }

    private void onChunk(long from, long slot, long size, long offset, byte[] bytes) {
        if (state != State.ASKING || from != source) return;
        if (offset == 0 && (download == null || !download.expects(from, slot, 0))) {
            dropDownload();
            download = new Download(store, from, slot, size);
            mayHaveLeftovers = true;
        }
        if (download == null || !download.expects(from, slot, offset)) return;
        state = State.BUSY;
        failures = 0;
        adjustStride();
        resumeAt = capacity.paceChunk(askedAt, bytes.length);
        Download current = download;
        store.writer().execute(() -> {
            try {
                Download.Saved saved = current.write(bytes, offset);
                loop.post(() -> onSaved(current, saved), () -> SnapshotFile.closeQuietly(saved.whole()));
            } catch (IOException e) {
                LOG.warn("{} could not take a snapshot from another member: {}", loop.label(), e.getMessage());
                loop.post(() -> onNotSaved(current, e));
            }
        });
    }

    private void onSaved(Download current, Download.Saved saved) {
        current.received = saved.nextOffset();
        current.total = saved.totalBytes();
        SnapshotFile whole = saved.whole();
        if (whole != null) {
            loop.count("catch_up.snapshot");
            if (!whole.manifests().isEmpty()) loop.count("catch_up.checkpoint");
            installer.adopt(whole);
            dropDownload();
        }
        fetched.setUrgent(true);
        becomeIdle();
    }

    private void onNotSaved(Download failed, IOException cause) {
        if (cause instanceof SnapshotFile.DamagedException)
            outbox.send(failed.source, Message.SNAPSHOT_DAMAGED, out -> out.varint(failed.slot));
        dropDownload();
        fetched.setUrgent(true);
        fail(loop.now());
    }

    /** Whether the replica has got there without the download, or its source keeps failing and another would serve. */
    private boolean isPointless(Download current) {
        long prefix = history.prefix();
        if (prefix > current.slot || (prefix == current.slot && !adoption.isAdopting())) return true;
        return failures >= FAILURES_BEFORE_ABANDONING
                && progress.aheadOf(prefix).stream().anyMatch(other -> other != current.source);
    }

    /** How far a snapshot has been fetched, or nothing. */
    public String describe() {
        if (download == null) return "";
        return "has " + download.received + " of the " + download.total + " bytes of a snapshot from "
                + peers.nameOf(download.source);
    }

    /** Whether this member's own log has failed it at the present prefix. */
    public boolean isStuckAtDamage() {
        return !replay.isDone() && !canReplay() && fetched.isEmpty();
    }

    public void stop() {
        dropDownload();
        fetched.clear();
        pushed.clear();
        releaseRoom();
    }

    private boolean isLevel() {
        return replay.isDone() && progress.furthest() == history.prefix();
    }

    private boolean canReplay() {
        long prefix = history.prefix();
        return log.index.lastSlot() > prefix && ownLogFailedAt != prefix && !adoption.isAdopting();
    }

    private boolean shouldFetch(long now) {
        long prefix = history.prefix();
        long furthest = progress.furthest();
        if (furthest <= prefix) return false;
        if (fetched.isUrgent() || (!role.canVote() && now >= fedUntil)) return true;
        if (prefix >= graceTarget) {
            graceTarget = furthest;
            graceEndsAt = now + GRACE_NANOS + role.longestRoundTrip();
        }
        return loop.isDue(graceEndsAt, now);
    }

    private void fetch() {
        holdsRoom = true;
        if (canReplay()) readOwnLog();
        else ask();
    }

    private void readOwnLog() {
        long prefix = history.prefix();
        log.read(
                log.index.recordsAfter(prefix, GroupLog.MAX_READ),
                limits.chunkBytes(),
                entries -> loop.run(() -> {
                    if (entries.isEmpty() || !entries.get(0).decision().follows(prefix)) {
                        ownLogFailedAt = prefix;
                        loop.count("repair.entry");
                    } else {
                        fetched.add(entries.stream().map(Entry::decision).toList(), true);
                    }
                    becomeIdle();
                }));
    }

    private void ask() {
        long prefix = history.prefix();
        Download current = download;
        long donor = adoption.donor();
        source = current != null ? current.source : donor != Host.NOBODY ? donor : chooseSource(prefix);
        state = State.ASKING;
        askedAt = loop.now();
        fetched.setUrgent(false);
        borrowedChunks = capacity.borrowChunks(stride - 1);
        int chunks = 1 + borrowedChunks;
        if (current != null) {
            outbox.send(
                    source,
                    Message.CHUNK_REQUEST,
                    out -> out.varint(current.slot).varint(current.received).varint(chunks));
        } else if (donor != Host.NOBODY) {
            long generation = adoption.donorGeneration();
            outbox.send(
                    source,
                    Message.STATE_REQUEST,
                    out -> writeMachines(out.varint(prefix).varint(generation).varint(chunks)));
        } else {
            outbox.send(
                    source,
                    Message.FETCH,
                    out -> writeMachines(out.varint(prefix).varint(chunks)));
        }
    }

    /** A request that ends without them, as one of release 1.0.0 does, is for streams alone. */
    private void writeMachines(Encoder out) {
        for (int machine : Objects.requireNonNull(installer.machinesOnDisk())) out.u8(machine);
    }

    /** Asks for more while an answer spends longer on the way than in being read and sent. */
    private void adjustStride() {
        boolean quick = loop.now() - askedAt < 2 * peers.roundTrip(source);
        stride = quick ? Math.min(limits.maxChunks(), 2 * stride) : Math.max(1, stride / 2);
    }

    /** The last source while it serves well, since it is keeping its log for this member; else the next that is ahead. */
    private long chooseSource(long prefix) {
        List<Long> ahead = progress.aheadOf(prefix);
        if (ahead.isEmpty()) return Host.NOBODY;
        int last = ahead.indexOf(source);
        return ahead.get(last < 0 ? failures % ahead.size() : (last + (failures > 0 ? 1 : 0)) % ahead.size());
    }

    private long timeoutAt() {
        return askedAt + ((TIMEOUT_NANOS + 2 * peers.roundTrip(source)) << Math.min(failures, MAX_DOUBLINGS));
    }

    private void fail(long now) {
        stride = 1;
        resumeAt = now + (PAUSE_NANOS << Math.min(failures++, MAX_DOUBLINGS));
        becomeIdle();
    }

    private void becomeIdle() {
        state = State.IDLE;
        releaseRoom();
    }

    private void releaseRoom() {
        if (holdsRoom) capacity.endFetch(borrowedChunks);
        holdsRoom = false;
        borrowedChunks = 0;
    }

    private void dropDownload() {
        if (download != null) download.close();
        download = null;
    }
}
