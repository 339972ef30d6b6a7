package io.hedgerow.internal.group.order;

import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.InEpoch;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.read.Reads;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.history.Epoch;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.storage.Votes;
import io.hedgerow.internal.wire.Decoder;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * All that one core may know and do. What the core has decided, and the history has not yet taken, is dropped with it. It
 * belongs to the loop.
 */
public final class CoreHost<M> implements Host<M>, InEpoch {
    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Outbox outbox;
    private final Role role;
    private final Votes votes;
    private final Progress progress;
    private final Reads reads;
    private final FetchedDecisions fetched;
    private final BooleanSupplier crowded;
    private final RandomGenerator random;
    private final Tuning tuning;
    private final boolean outOfOrder;
    private final long incarnation;
    private final Algorithm<M, ?> algorithm;
    private final long epoch;
    private final Queue<M> toSelf = new ArrayDeque<>(2);
    private final DecidedSlots decided = new DecidedSlots();
    private final Core<M> core;
    private long wakeAt = NEVER;

    public CoreHost(
            ReplicaLoop loop,
            History history,
            Peers peers,
            Outbox outbox,
            Role role,
            Votes votes,
            Progress progress,
            Reads reads,
            FetchedDecisions fetched,
            BooleanSupplier crowded,
            RandomGenerator random,
            Tuning tuning,
            boolean outOfOrder,
            long incarnation,
            Epoch<M, ?> current) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.outbox = outbox;
        this.role = role;
        this.votes = votes;
        this.progress = progress;
        this.reads = reads;
        this.fetched = fetched;
        this.crowded = crowded;
        this.random = random;
        this.tuning = tuning;
        this.outOfOrder = outOfOrder;
        this.incarnation = incarnation;
        algorithm = current.algorithm();
        epoch = history.configuration().epoch();
        core = current.start(this);
    }

    Core<M> core() {
        return core;
    }

    DecidedSlots decidedSlots() {
        return decided;
    }

    /** Decodes a message, which may be malformed, and returns what delivers it. */
    Runnable decode(long from, Decoder in) {
        M message = algorithm.read(in);
        return () -> core.receive(from, message);
    }

    /** Delivers what the core sent to itself, and its wake-up if that is due. */
    void deliver(long now) {
        if (wakeAt <= now) {
            wakeAt = NEVER;
            core.wake();
        }
        for (M message = toSelf.poll(); message != null; message = toSelf.poll()) core.receive(self(), message);
    }

    boolean hasMail() {
        return !toSelf.isEmpty();
    }

    long wakeTime() {
        return wakeAt;
    }

    @Override
    public long group() {
        return role.group();
    }

    @Override
    public long epoch() {
        return epoch;
    }

    @Override
    public long self() {
        return role.self();
    }

    @Override
    public long incarnation() {
        return incarnation;
    }

    @Override
    public long now() {
        return loop.now();
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public Tuning tuning() {
        return tuning;
    }

    @Override
    public long preferredLeader() {
        return role.preferredMember();
    }

    @Override
    public List<Long> grantedHalf() {
        return role.grantedHalf();
    }

    @Override
    public boolean reachable(long member) {
        return peers.reachable(member);
    }

    @Override
    public long roundTrip(long member) {
        return peers.roundTrip(member);
    }

    @Override
    public boolean isCrowded() {
        return crowded.getAsBoolean();
    }

    @Override
    public long prefix() {
        return history.prefix();
    }

    @Override
    public boolean hasTakenEffect(BatchId batch) {
        return !Control.isControl(batch) && history.isPast(batch);
    }

    @Override
    public boolean remainMembers(List<Long> members) {
        return members.stream().allMatch(history.configuration()::includes)
                && votes.slots().values().stream()
                        .flatMap(state -> state.values().stream())
                        .flatMap(value -> value.batches().stream())
                        .noneMatch(Control::reconfigures);
    }

    @Override
    public void send(long to, M message) {
        if (to == self()) {
            toSelf.add(message);
            loop.wake();
        } else {
            outbox.send(to, Message.CORE, out -> algorithm.write(message, out.varint(epoch)));
        }
    }

    @Override
    public void sendWhenDurable(long to, M message) {
        if (votes.areDurable()) send(to, message);
        else votes.whenDurable(() -> send(to, message));
    }

    @Override
    public NavigableMap<Long, SlotState> slots() {
        return votes.slots();
    }

    @Override
    public void store(long slot, SlotState state) {
        requireOwnEpoch();
        if (slot <= prefix()) throw new InvariantViolation("vote in a decided slot", slot, prefix());
        votes.store(slot, state);
    }

    @Override
    public void dropFrom(long slot) {
        votes.dropFrom(slot);
    }

    @Override
    public byte[] header() {
        return votes.header();
    }

    @Override
    public void storeHeader(byte[] header) {
        requireOwnEpoch();
        votes.storeHeader(header);
    }

    @Override
    public Map<Long, SlotState> instances() {
        return votes.instances();
    }

    @Override
    public void storeInstance(long key, SlotState state) {
        requireOwnEpoch();
        votes.storeInstance(key, state);
    }

    @Override
    public void dropInstance(long key) {
        votes.dropInstance(key);
    }

    @Override
    public void decided(long slot, Value value) {
        if (slot > prefix()) decided.add(new Decision(slot - 1, slot, value));
    }

    @Override
    public void decidedEmpty(long first, long last) {
        if (last > prefix() && first <= last)
            decided.add(new Decision(Math.max(first - 1, prefix()), last, Value.EMPTY));
    }

    @Override
    public boolean commitsOutOfOrder() {
        return outOfOrder;
    }

    @Override
    public void candidate(long slot, Value value) {
        if (slot > prefix()) decided.addCandidate(slot, value);
    }

    @Override
    public void ready(Batch batch) {
        decided.addReady(batch);
    }

    @Override
    public void readable(long id, long slot) {
        reads.readable(id, slot);
    }

    @Override
    public void offerCatchUp(long member) {
        progress.tell(member);
    }

    @Override
    public void catchUp() {
        fetched.setUrgent(true);
    }

    @Override
    public void wakeAt(long time) {
        wakeAt = time;
    }

    @Override
    public void count(String event) {
        loop.count(event);
    }

    /** A vote that a dropped core stored would pass for one of the next epoch. */
    private void requireOwnEpoch() {
        if (votes.epoch() != epoch)
            throw new InvariantViolation("a core votes outside its epoch", epoch, votes.epoch());
    }
}
