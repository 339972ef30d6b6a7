package io.hedgerow.internal.group;

import io.hedgerow.internal.consensus.Host;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Brings a replica that is behind up to date, one bounded chunk at a time: from its own log if that has what comes
 * next, as it does after a restart, and otherwise from any member that is further on.
 */
final class CatchUp {
    private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int MAX_DOUBLINGS = 3;

    private enum State {
        IDLE,
        /** Waiting for room in the node, for a local read, or for a chunk to be saved. */
        BUSY,
        /** Waiting for another member. */
        ASKING
    }

    private final Replica replica;
    private final Deque<Decision> fetched = new ArrayDeque<>(1);
    private boolean fetchedFromOwnLog;
    private State state = State.IDLE;
    private boolean holdsRoom;
    private int borrowedChunks;
    /** How many chunks to ask for at once. One to a round trip could never overtake a busy, distant group. */
    private int stride = 1;

    private long source = Host.NOBODY;
    private long askedAt;
    private long resumeAt;
    private int failures;
    private long ownLogFailedAt = -1;
    private boolean hurried;
    private long graceTarget;
    private long graceEndsAt;
    private @Nullable Download download;

    CatchUp(Replica replica) {
        this.replica = replica;
    }

    /** The next fetched decision that follows the prefix. */
    @Nullable
    Decision next(long prefix) {
        while (!fetched.isEmpty()) {
            Decision first = fetched.remove();
            if (first.follows(prefix)) return first;
        }
        return null;
    }

    boolean hasNext() {
        return !fetched.isEmpty();
    }

    /** Whether what {@link #next} returns is logged already. */
    boolean isReplaying() {
        return fetchedFromOwnLog;
    }

    /** Skips the grace that the core is otherwise given to decide the next slots itself. */
    void hurry() {
        hurried = true;
    }

    void step(long now) {
        if (state == State.ASKING && (!replica.peers().reachable(source) || replica.isDue(timeoutAt(), now))) fail(now);
        boolean takingOver = replica.takeover.isUnderWay();
        if (takingOver) fetched.clear();
        if (takingOver && replica.snapshots.isTaking()) return;
        if (state != State.IDLE || hasNext() || !replica.snapshots.isLoaded()) return;
        if (download != null && download.isPointless(failures)) dropDownload();
        boolean wanted = takingOver || canReplay() || download != null || shouldFetch(now);
        if (!wanted || !replica.isDue(resumeAt, now) || replica.applier.isCongested()) return;
        if (replica.services.journal().isCongested() && !canReplay()) {
            replica.wakeBy(now + PAUSE_NANOS);
            return;
        }
        state = State.BUSY;
        replica.services.capacity().beginFetch(() -> replica.services.loop().execute(this::fetch));
    }

    void onDecisions(long from, List<Decision> decisions) {
        if (state != State.ASKING || from != source) return;
        if (decisions.isEmpty()) {
            dropDownload();
            fail(replica.now());
            return;
        }
        replica.count("catch_up.log");
        fetched.addAll(decisions);
        fetchedFromOwnLog = false;
        adjustStride();
        hurried |= decisions.get(decisions.size() - 1).slot() < replica.progress.prefixOf(from);
        failures = 0;
        becomeIdle();
    }

    void onChunk(long from, long slot, long size, long offset, byte[] bytes) {
        if (state != State.ASKING || from != source) return;
        if (offset == 0 && (download == null || !download.expects(from, slot, 0))) {
            dropDownload();
            download = new Download(replica, from, slot, size);
        }
        if (download == null || !download.expects(from, slot, offset)) return;
        state = State.BUSY;
        failures = 0;
        adjustStride();
        resumeAt = replica.services.capacity().paceChunk(askedAt, bytes.length);
        download.save(bytes, outcome -> {
            if (outcome != Download.Outcome.PARTIAL) dropDownload();
            hurried = true;
            if (outcome == Download.Outcome.FAILED) fail(replica.now());
            else becomeIdle();
        });
    }

    /** How far a snapshot has been fetched, or nothing. */
    String describe() {
        return download == null ? "" : download.toString();
    }

    /** Whether this member's own log has failed it at the present prefix. */
    boolean isStuckAtDamage() {
        return !replica.isReplayed() && !canReplay() && !hasNext();
    }

    void stop() {
        dropDownload();
        fetched.clear();
        releaseRoom();
    }

    private boolean canReplay() {
        long prefix = replica.history().prefix();
        return replica.log.index.lastSlot() > prefix && ownLogFailedAt != prefix && !replica.takeover.isUnderWay();
    }

    private boolean shouldFetch(long now) {
        long prefix = replica.history().prefix();
        long furthest = replica.progress.furthest();
        if (furthest <= prefix) return false;
        if (hurried || !replica.route.canVote()) return true;
        if (prefix >= graceTarget) {
            graceTarget = furthest;
            graceEndsAt = now + GRACE_NANOS + replica.route.longestRoundTrip();
        }
        return replica.isDue(graceEndsAt, now);
    }

    private void fetch() {
        holdsRoom = true;
        if (replica.isStopped()) releaseRoom();
        replica.run(() -> {
            if (canReplay()) replay();
            else ask();
        });
    }

    private void replay() {
        long prefix = replica.history().prefix();
        replica.log.read(
                replica.log.index.recordsAfter(prefix, GroupLog.MAX_READ),
                replica.services.limits().chunkBytes(),
                entries -> replica.run(() -> {
                    if (entries.isEmpty() || !entries.get(0).decision().follows(prefix)) {
                        ownLogFailedAt = prefix;
                        replica.count("repair.entry");
                    } else {
                        for (Entry entry : entries) fetched.add(entry.decision());
                        fetchedFromOwnLog = true;
                    }
                    becomeIdle();
                }));
    }

    private void ask() {
        long prefix = replica.history().prefix();
        Download current = download;
        long donor = replica.takeover.donor();
        source = current != null ? current.source() : donor != Host.NOBODY ? donor : chooseSource(prefix);
        state = State.ASKING;
        askedAt = replica.now();
        hurried = false;
        borrowedChunks = replica.services.capacity().borrowChunks(stride - 1);
        int chunks = 1 + borrowedChunks;
        if (current != null) current.request(chunks);
        else if (donor != Host.NOBODY) replica.takeover.request(chunks);
        else replica.send(source, Message.FETCH, out -> out.varint(prefix).varint(chunks));
    }

    /** Asks for more while an answer spends longer on the way than in being read and sent. */
    private void adjustStride() {
        boolean quick = replica.now() - askedAt < 2 * replica.peers().roundTrip(source);
        stride = quick ? Math.min(replica.services.limits().maxChunks(), 2 * stride) : Math.max(1, stride / 2);
    }

    /** The last source while it serves well, since it is keeping its log for this member; else the next that is ahead. */
    private long chooseSource(long prefix) {
        List<Long> members = replica.peers().reachable();
        int start = Math.max(0, members.indexOf(source)) + (failures > 0 ? 1 : 0);
        for (int step = 0; step < members.size(); step++) {
            long member = members.get((start + step) % members.size());
            if (replica.progress.prefixOf(member) > prefix) return member;
        }
        return Host.NOBODY;
    }

    private long timeoutAt() {
        return askedAt + ((TIMEOUT_NANOS + 2 * replica.peers().roundTrip(source)) << Math.min(failures, MAX_DOUBLINGS));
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
        if (holdsRoom) replica.services.capacity().endFetch(borrowedChunks);
        holdsRoom = false;
        borrowedChunks = 0;
    }

    private void dropDownload() {
        if (download != null) download.close();
        download = null;
    }
}
