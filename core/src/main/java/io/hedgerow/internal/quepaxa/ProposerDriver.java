package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.ValueId;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The active half of a replica: it carries the messages of each slot's {@link Proposer}, until the slot is decided. */
final class ProposerDriver {
    private enum Bodies {
        /** The value is new, so the recorder holds only the batches that it originated or that were spread. */
        UNSEEN,
        /** The recorder has probably seen the value, and will ask if not. */
        IF_SMALL,
        ALL
    }

    private final Host<Message> host;
    private final VoterOrder voters;
    private final Slots slots;
    private final BatchPool pool;
    private final Recorder recorder;
    private final Delays delays;
    private long resendAt = Host.NEVER;

    ProposerDriver(
            Host<Message> host, VoterOrder voters, Slots slots, BatchPool pool, Recorder recorder, Delays delays) {
        this.host = host;
        this.voters = voters;
        this.slots = slots;
        this.pool = pool;
        this.recorder = recorder;
        this.delays = delays;
    }

    /** Proposes a new value in a slot. */
    void offer(long number, Value value) {
        start(slots.obtain(number), value, Bodies.UNSEEN);
    }

    /**
     * Joins in where somebody has proposed already, with the same value: then no work is displaced, whoever wins.
     *
     * @return false if this replica has recorded nothing there
     */
    boolean help(long number) {
        Slot slot = slots.get(number);
        if (slot == null || slot.register == null) return false;
        start(slot, slot.register.best().value(), Bodies.IF_SMALL);
        return true;
    }

    private void start(Slot slot, Value value, Bodies bodies) {
        if (slot.isDriven() || slot.number <= slots.settled() || slot.number > slots.windowEnd()) {
            throw new InvariantViolation("no right to propose in slot", slot.number, slots.settled());
        }
        slot.offered = value;
        slot.proposer =
                new Proposer(value, voters.leading(), voters.commitQuorums(), voters.quorums(), voters.majorities());
        beginStep(slot, slot.proposer, bodies);
    }

    void onRecorded(long from, Message.Recorded reply) {
        // An earlier core of this member may have reached the same step with another proposal.
        if (reply.incarnation() != host.incarnation()) return;
        Slot slot = slots.get(reply.slot());
        Proposer proposer = slot == null ? null : running(slot);
        if (slot == null || proposer == null || reply.asked() != proposer.step()) return;
        Proposer.Outcome outcome = proposer.onReply(from, reply.step(), reply.answer(proposer.value()));
        if (outcome == Proposer.Outcome.WAITING) return;
        boolean decided = outcome == Proposer.Outcome.DECIDED;
        if (outcome == Proposer.Outcome.CAUGHT_UP) {
            host.count(Events.STEP_CATCH_UP);
        } else {
            delays.stepTook(host.now() - slot.stepBeganAt, slot.resends);
            countStep(proposer, reply.asked(), decided);
        }
        if (decided) announce(slot, proposer.value());
        else beginStep(slot, proposer, Bodies.IF_SMALL);
    }

    private void announce(Slot slot, Value value) {
        if (!voters.leading()) delays.onOutpacedLeader();
        slots.decide(slot, value);
        voters.sendToOthers(new Message.Decided(slot.number, PackedValue.nameOnly(value.id())));
    }

    private void countStep(Proposer proposer, long finished, boolean decided) {
        if (decided) host.count(finished == Register.FIRST_STEP ? Events.FAST_PATH : Events.SLOW_PATH);
        if (Register.phase(finished) == 3) host.count(Events.LATER_ROUND);
        if (Register.phase(finished) == 2 && !proposer.carriesTop()) {
            host.count(Events.LEADERLESS_ROUND);
            if (decided) host.count(Events.LEADERLESS_ROUND_DECIDED);
        }
    }

    void onNeed(long from, Message.Need need) {
        Slot slot = slots.get(need.slot());
        Proposer proposer = slot == null ? null : running(slot);
        if (slot != null && proposer != null && need.asked() == proposer.step()) {
            ask(from, slot, proposer, proposer.value().id(), Bodies.ALL);
        }
    }

    /** Repeats what a member missed while it was away. */
    void onReconnected(long member) {
        for (Slot slot : slots.all()) {
            Proposer proposer = running(slot);
            if (proposer != null && proposer.awaits(member)) {
                ask(member, slot, proposer, proposer.value().id(), Bodies.IF_SMALL);
            }
        }
    }

    /** Repeats the requests that are overdue, and returns when to look again. */
    long resend(long now) {
        if (slots.isEmpty()) resendAt = Host.NEVER;
        if (now < resendAt) return resendAt;
        resendAt = Host.NEVER;
        for (Slot slot : slots.all()) {
            Proposer proposer = running(slot);
            if (proposer == null) continue;
            if (now >= slot.askedAt + delays.beforeResend(slot.resends)) {
                host.count(Events.RESEND);
                slot.resends++;
                askSilent(slot, proposer, Bodies.IF_SMALL);
            }
            resendAt = Math.min(resendAt, slot.askedAt + delays.beforeResend(slot.resends));
        }
        return resendAt;
    }

    private static @Nullable Proposer running(Slot slot) {
        return slot.decided == null ? slot.proposer : null;
    }

    private void beginStep(Slot slot, Proposer proposer, Bodies bodies) {
        host.count(Events.STEP);
        slot.remember(proposer.value());
        slot.stepBeganAt = host.now();
        slot.resends = 0;
        resendAt = Math.min(resendAt, slot.stepBeganAt + delays.beforeResend(0));
        askSilent(slot, proposer, bodies);
    }

    private void askSilent(Slot slot, Proposer proposer, Bodies bodies) {
        slot.askedAt = host.now();
        ValueId id = proposer.value().id();
        for (long member : voters.others()) {
            if (proposer.awaits(member)) ask(member, slot, proposer, id, bodies);
        }
        if (proposer.awaits(host.self())) ask(host.self(), slot, proposer, id, bodies);
    }

    private void ask(long member, Slot slot, Proposer proposer, ValueId id, Bodies bodies) {
        boolean local = member == host.self();
        PackedValue packed = new PackedValue(id, local ? List.of() : enclosedFor(member, proposer.value(), bodies));
        Message.Record request = new Message.Record(
                slot.number, proposer.step(), host.incarnation(), proposer.nextPriority(host.random()), packed);
        if (local) recorder.onRecord(member, request);
        else host.send(member, request);
    }

    private List<Batch> enclosedFor(long member, Value value, Bodies bodies) {
        if (bodies == Bodies.ALL) return value.batches();
        if (bodies == Bodies.IF_SMALL) return value.sizeBytes() < BatchPool.LARGE_BYTES ? value.batches() : List.of();
        List<Batch> unseen = new ArrayList<>(value.batches().size());
        for (Batch batch : value.batches()) {
            boolean probablyHeld = batch.id().origin() == member || pool.wasSpread(batch);
            if (!probablyHeld || pool.wasDisplaced(batch)) unseen.add(batch);
        }
        return unseen;
    }
}
