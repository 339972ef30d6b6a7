package io.hedgerow.internal.group;

import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.InEpoch;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import java.util.ArrayDeque;
import java.util.List;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** The runtime's side of the seam, for one core. All that the core decided and was not yet ordered goes with it. */
final class CoreHost<M> implements Host<M>, InEpoch {
    private final Replica replica;
    private final Algorithm<M, ?> algorithm;
    private final Votes votes;
    private final long epoch;
    private final long incarnation;
    private final Queue<M> toSelf = new ArrayDeque<>(2);
    private final DecidedSlots decided = new DecidedSlots();
    private final Core<M> core;
    private long wakeAt = NEVER;

    CoreHost(Replica replica, Algorithm<M, ?> algorithm, Function<Host<M>, Core<M>> start) {
        this.replica = replica;
        this.algorithm = algorithm;
        votes = replica.log.votes;
        epoch = replica.configuration().epoch();
        incarnation = replica.services.incarnations().getAsLong();
        core = start.apply(this);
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
        return replica.id();
    }

    @Override
    public long epoch() {
        return epoch;
    }

    @Override
    public long self() {
        return replica.self();
    }

    @Override
    public long incarnation() {
        return incarnation;
    }

    @Override
    public long now() {
        return replica.now();
    }

    @Override
    public RandomGenerator random() {
        return replica.services.environment().random();
    }

    @Override
    public Tuning tuning() {
        return replica.services.tuning();
    }

    @Override
    public long preferredLeader() {
        return replica.preferredMember();
    }

    @Override
    public boolean reachable(long member) {
        return replica.peers().reachable(member);
    }

    @Override
    public long roundTrip(long member) {
        return replica.peers().roundTrip(member);
    }

    @Override
    public long prefix() {
        return replica.history().prefix();
    }

    @Override
    public boolean hasTakenEffect(BatchId batch) {
        return !Control.isControl(batch) && replica.history().isPast(batch);
    }

    @Override
    public boolean remainMembers(List<Long> members) {
        return members.stream().allMatch(replica.configuration()::includes)
                && votes.slots().values().stream()
                        .flatMap(state -> state.values().stream())
                        .flatMap(value -> value.batches().stream())
                        .noneMatch(Control::reconfigures);
    }

    @Override
    public void send(long to, M message) {
        if (to == self()) {
            toSelf.add(message);
            replica.wake();
        } else {
            replica.send(to, Message.CORE, out -> algorithm.write(message, out.varint(epoch)));
        }
    }

    @Override
    public void sendWhenDurable(long to, M message) {
        Journal journal = replica.services.journal();
        if (journal.isDurable(votes.lastRecord())) send(to, message);
        else journal.whenDurable(votes.lastRecord(), () -> send(to, message));
    }

    @Override
    public NavigableMap<Long, SlotState> slots() {
        return votes.slots();
    }

    @Override
    public void store(long slot, SlotState state) {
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
        votes.storeHeader(header);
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
        return replica.definition.options().outOfOrderCommit();
    }

    @Override
    public void candidate(long slot, Value value) {
        if (slot > prefix()) decided.addCandidate(slot, value);
    }

    @Override
    public void readable(long id, long slot) {
        replica.reads.readable(id, slot);
    }

    @Override
    public void offerCatchUp(long member) {
        replica.progress.tell(member);
    }

    @Override
    public void catchUp() {
        replica.catchUp.hurry();
    }

    @Override
    public void wakeAt(long time) {
        wakeAt = time;
    }

    @Override
    public void count(String event) {
        replica.count(event);
    }
}
