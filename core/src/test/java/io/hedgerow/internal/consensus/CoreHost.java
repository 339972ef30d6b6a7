package io.hedgerow.internal.consensus;

import static io.hedgerow.internal.consensus.Referee.require;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** One member of a {@link CoreCluster}: what the runtime does around a core, with nothing hidden from the script. */
public final class CoreHost<M, A extends Agreed> implements Host<M> {
    private record Waiting<M>(long write, long to, M message) {}

    private record Read(long id, long freshSlot) {}

    private final CoreCluster<M, A> cluster;
    private final Algorithm<M, A> algorithm;
    private final long self;
    private final RandomGenerator random;
    private final CoreDisk disk;
    private final Deque<Waiting<M>> waiting = new ArrayDeque<>();
    private final Map<String, Long> events = new TreeMap<>();
    private final Set<Long> unreachable = new TreeSet<>();
    private final Set<Batch> backlog = new LinkedHashSet<>();
    private final Deque<Read> unanswered = new ArrayDeque<>();
    private final Map<Long, Long> readSlots = new TreeMap<>();
    private final List<Batch> ready = new ArrayList<>();
    private Decisions decisions = new Decisions();
    private Core<M> core;
    private A agreed;
    private byte[] snapshot;
    private long snapshotSlot;
    private long incarnation;
    private long clockOffset;
    private long lastRead;
    private long wakeAt = NEVER;
    private boolean unflushed;
    private long syncing;

    long syncDoneAt = NEVER;
    long syncDelay;
    boolean diskStalled;
    long syncs;

    CoreHost(CoreCluster<M, A> cluster, long self, A initial, long firstSlot, RandomGenerator random) {
        this.cluster = cluster;
        this.algorithm = cluster.algorithm;
        this.self = self;
        this.random = random;
        agreed = initial;
        snapshot = encode(initial);
        snapshotSlot = firstSlot - 1;
        disk = new CoreDisk(snapshotSlot);
    }

    public boolean isUp() {
        return core != null;
    }

    public boolean isVoter() {
        return agreed.voters().contains(self);
    }

    /** The running core, to look at. To call it, use {@link CoreCluster#on}. */
    public Core<M> core() {
        return core;
    }

    public A agreed() {
        return agreed;
    }

    public boolean hasTimer() {
        return wakeAt != NEVER;
    }

    public int unsyncedWrites() {
        return (int) (disk.written() - disk.synced());
    }

    /** Whether a read that was requested since the last restart may run by now. */
    public boolean canRead(long id) {
        return readSlots.getOrDefault(id, NEVER) <= prefix();
    }

    /** Whether every batch proposed here since the last restart is in the prefix, and every read may run. */
    public boolean isServed() {
        return backlog.isEmpty()
                && unanswered.isEmpty()
                && readSlots.values().stream().allMatch(slot -> slot <= prefix());
    }

    /** The texts of the batches that its cores have reported as ready, in that order. */
    public List<String> readyTexts() {
        return ready.stream()
                .map(batch -> new String(batch.body(), StandardCharsets.UTF_8))
                .toList();
    }

    public Map<String, Long> events() {
        return Collections.unmodifiableMap(events);
    }

    @Override
    public String toString() {
        List<Batch> undecided = new ArrayList<>();
        backlog.forEach(undecided::add);
        return "%d: %s, prefix %d, stored %s, undecided %s, unanswered %s"
                .formatted(
                        self,
                        isUp() ? "follows " + core.leader() : "down",
                        prefix(),
                        slots().keySet(),
                        undecided,
                        unanswered);
    }

    // What the cluster does to a member.

    void boot() {
        require(!isUp(), "it is running already", self);
        clockOffset = random.nextLong(1, 1L << 50);
        agreed = algorithm.readAgreed(new Decoder(snapshot));
        Decisions.Step step = cluster.referee.decisions.after(snapshotSlot, prefix());
        for (; step != null; step = cluster.referee.decisions.after(step.slot(), prefix())) {
            agreed.fold(step.slot(), step.value());
        }
        unreachable.clear();
        for (long member : cluster.members()) {
            if (!cluster.hears(self, member)) unreachable.add(member);
        }
        startCore(encode(agreed));
    }

    void crash(int writesKept) {
        disk.syncTo(disk.synced() + writesKept);
        disk.losePower();
        core = null;
        decisions = new Decisions();
        waiting.clear();
        unanswered.clear();
        readSlots.clear();
        backlog.clear();
        wakeAt = NEVER;
        syncDoneAt = NEVER;
    }

    private void startCore(byte[] state) {
        Decoder in = new Decoder(state);
        agreed = algorithm.readAgreed(in);
        require(in.remaining() == 0 && Arrays.equals(state, encode(agreed)), "the codec changed Agreed", self);
        incarnation++;
        wakeAt = NEVER;
        core = algorithm.start(agreed, this);
        unflushed = true;
    }

    void call(Consumer<Core<M>> event) {
        if (!isUp()) return;
        event.accept(core);
        unflushed = true;
    }

    void propose(Batch batch) {
        require(isUp() && isVoter(), "only a running voter takes batches", self);
        backlog.add(batch);
        call(running -> running.propose(batch));
    }

    void propose(Batch batch, Buckets footprint) {
        require(isUp() && isVoter(), "only a running voter takes batches", self);
        backlog.add(batch);
        call(running -> running.propose(batch, footprint));
    }

    long requestRead() {
        require(isUp() && isVoter(), "only a running voter takes reads", self);
        unanswered.add(new Read(++lastRead, cluster.referee.freshSlot()));
        call(running -> running.requestRead(lastRead));
        return lastRead;
    }

    void endBurst() {
        for (int round = 0; isUp() && unflushed; round++) {
            require(round < 100_000, "the core never stops deciding", self);
            learn();
            unflushed = false;
            core.flush();
            learn();
        }
        if (isUp() && syncDoneAt == NEVER && disk.synced() < disk.lastStore()) {
            syncing = disk.written();
            syncDoneAt = cluster.now() + syncDelay;
        }
    }

    private void learn() {
        for (Decisions.Step step; (step = decisions.after(prefix(), NEVER)) != null; ) {
            long slot = step.slot();
            disk.storeLazily(image -> image.advance(slot));
            boolean wasVoter = isVoter();
            agreed.fold(slot, step.value());
            cluster.referee.folded(self, slot, encode(agreed));
            step.value().batches().forEach(backlog::remove);
            core.learned(slot, step.value());
            if (!wasVoter) repeatRequests();
            unflushed = true;
        }
    }

    void finishSync() {
        syncTo(syncing);
    }

    void sync(int writes) {
        syncTo(disk.synced() + writes);
    }

    private void syncTo(long write) {
        long before = disk.synced();
        disk.syncTo(write);
        if (disk.synced() > before) syncs++;
        syncDoneAt = NEVER;
        while (!waiting.isEmpty() && waiting.peek().write() <= disk.synced()) {
            Waiting<M> ready = waiting.remove();
            send(ready.to(), ready.message());
        }
    }

    /** In the cluster's time. */
    long wakeTime() {
        return wakeAt == NEVER ? NEVER : wakeAt - clockOffset;
    }

    void wake() {
        wakeAt = NEVER;
        call(Core::wake);
    }

    void setReachable(long member, boolean reachable) {
        boolean changed = reachable ? unreachable.remove(member) : unreachable.add(member);
        if (changed) call(running -> running.reachabilityChanged(member));
    }

    void compact() {
        snapshot = encode(agreed);
        snapshotSlot = prefix();
        disk.saveSnapshot(snapshotSlot);
    }

    void catchUpFrom(CoreHost<M, A> source, long limit) {
        if (source.snapshotSlot > prefix()) install(source.snapshotSlot, source.snapshot);
        long end = Math.min(limit, source.prefix());
        long slot = prefix();
        for (Decisions.Step step; (step = cluster.referee.decisions.after(slot, end)) != null; slot = step.slot()) {
            decisions.add(slot + 1, step.slot(), step.value());
            unflushed = true;
        }
    }

    private void install(long slot, byte[] state) {
        Decisions.Step step = cluster.referee.decisions.after(prefix(), slot);
        for (; step != null; step = cluster.referee.decisions.after(step.slot(), slot)) {
            step.value().batches().forEach(backlog::remove);
        }
        snapshot = state;
        snapshotSlot = slot;
        disk.saveSnapshot(slot);
        count("harness.snapshot_installed");
        startCore(state);
        repeatRequests();
    }

    /** As the runtime does for a new core, and for one that has just got a vote. */
    private void repeatRequests() {
        if (!isVoter()) return;
        backlog.forEach(core::propose);
        if (!unanswered.isEmpty()) core.requestRead(lastRead);
    }

    private static byte[] encode(Agreed agreed) {
        Encoder out = new Encoder();
        agreed.write(out);
        return out.toByteArray();
    }

    // What the core sees.

    @Override
    public long self() {
        return self;
    }

    @Override
    public long incarnation() {
        return incarnation;
    }

    @Override
    public long now() {
        return cluster.now() + clockOffset;
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public Tuning tuning() {
        return cluster.tuning;
    }

    @Override
    public long preferredLeader() {
        List<Long> voters = agreed.voters().members();
        return voters.contains(cluster.preferredLeader) ? cluster.preferredLeader : voters.get(0);
    }

    @Override
    public boolean reachable(long member) {
        return !unreachable.contains(member);
    }

    @Override
    public long roundTrip(long member) {
        return cluster.roundTrip(self, member);
    }

    @Override
    public long prefix() {
        return disk.live.prefix;
    }

    @Override
    public void send(long to, M message) {
        if (to == self) {
            cluster.post(new Envelope<>(self, to, message, 0));
            return;
        }
        Encoder out = new Encoder();
        algorithm.write(message, out);
        Decoder in = new Decoder(out.toByteArray());
        M decoded = algorithm.read(in);
        require(in.remaining() == 0, "the codec left bytes unread", message);
        cluster.post(new Envelope<>(self, to, decoded, out.size()));
    }

    @Override
    public void sendWhenDurable(long to, M message) {
        if (disk.synced() >= disk.lastStore()) send(to, message);
        else waiting.add(new Waiting<>(disk.lastStore(), to, message));
    }

    @Override
    public NavigableMap<Long, SlotState> slots() {
        return Collections.unmodifiableNavigableMap(disk.live.slots);
    }

    @Override
    public void store(long slot, SlotState state) {
        require(slot > prefix(), "a slot in the prefix was stored", self, slot, prefix());
        disk.store(image -> image.slots.put(slot, state));
    }

    @Override
    public void dropFrom(long slot) {
        disk.store(image -> image.slots.tailMap(slot, true).clear());
    }

    @Override
    public byte[] header() {
        return disk.live.header;
    }

    @Override
    public void storeHeader(byte[] header) {
        disk.store(image -> image.header = header);
    }

    @Override
    public Map<Long, SlotState> instances() {
        return Collections.unmodifiableMap(disk.live.instances);
    }

    @Override
    public void storeInstance(long key, SlotState state) {
        disk.store(image -> image.instances.put(key, state));
    }

    @Override
    public void dropInstance(long key) {
        disk.storeLazily(image -> image.instances.remove(key));
    }

    @Override
    public void ready(Batch batch) {
        ready.add(batch);
    }

    @Override
    public void decided(long slot, Value value) {
        cluster.referee.decided(self, slot, slot, value);
        decisions.add(slot, slot, value);
    }

    @Override
    public void decidedEmpty(long first, long last) {
        cluster.referee.decided(self, first, last, Value.EMPTY);
        decisions.add(first, last, Value.EMPTY);
    }

    @Override
    public boolean commitsOutOfOrder() {
        return cluster.outOfOrder;
    }

    @Override
    public void candidate(long slot, Value value) {
        cluster.referee.candidate(self, slot, value);
    }

    @Override
    public void readable(long id, long slot) {
        require(id <= lastRead, "nobody asked for this read", self, id);
        while (!unanswered.isEmpty() && unanswered.peek().id() <= id) {
            Read read = unanswered.remove();
            require(Math.max(slot, prefix()) >= read.freshSlot(), "freshness: a stale read", self, read, slot);
            readSlots.put(read.id(), slot);
        }
    }

    @Override
    public void offerCatchUp(long member) {
        count("harness.catch_up_offered");
        if (cluster.carries(self, member)) cluster.fetchSoon(member);
    }

    @Override
    public void catchUp() {
        cluster.fetchSoon(self);
    }

    @Override
    public void wakeAt(long time) {
        wakeAt = time;
    }

    @Override
    public void count(String event) {
        events.merge(event, 1L, Long::sum);
    }

    @Override
    public boolean isCrowded() {
        return false;
    }
}
