package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The passive half of a replica: it keeps a {@link Register} for each slot, and takes note of decisions.
 *
 * <p>It records a proposal only together with every body, so whatever is decided is durable in full on a quorum.
 */
final class Recorder {
    private record Request(long from, Message.Record message) {}

    private final Host<Message> host;
    private final Slots slots;
    private final BatchPool pool;
    private final Echoes echoes;

    /**
     * For each slot, the latest request that arrived before a body that it names. Answering it later is as safe as a
     * slow network.
     */
    private final NavigableMap<Long, Request> incomplete = new TreeMap<>();

    Recorder(Host<Message> host, Slots slots, BatchPool pool, Echoes echoes) {
        this.host = host;
        this.slots = slots;
        this.pool = pool;
        this.echoes = echoes;
    }

    void onRecord(long from, Message.Record request) {
        if (request.slot() <= slots.settled()) {
            // The register is gone, and a fresh one could help to decide a second value.
            host.offerCatchUp(from);
        } else if (!answer(from, request)) {
            incomplete.put(request.slot(), new Request(from, request));
            host.count(Events.BODY_NEEDED);
            host.send(from, new Message.Need(request.slot(), request.step()));
        }
    }

    void onDecided(Message.Decided news) {
        if (news.slot() <= slots.settled()) return;
        Slot slot = slots.obtain(news.slot());
        Value value = slot.open(news.value(), pool);
        if (value != null) {
            slots.decide(slot, value);
        } else {
            slot.announced = news.value();
            host.catchUp();
        }
    }

    /** Tries again the requests that lacked a body. */
    void onBodies() {
        if (incomplete.isEmpty()) return;
        forgetSettled();
        incomplete.values().removeIf(request -> answer(request.from(), request.message()));
    }

    void forgetSettled() {
        if (!incomplete.isEmpty()) incomplete.headMap(slots.settled(), true).clear();
    }

    /** Returns false, having changed nothing, if a body is missing. */
    private boolean answer(long from, Message.Record request) {
        Slot slot = slots.obtain(request.slot());
        Value value = slot.open(request.value(), pool);
        if (value != null && slot.announced != null && slot.announced.names(value)) slots.decide(slot, value);
        if (slot.decided != null) {
            List<Batch> bodies = request.value().names(slot.decided) ? List.of() : slot.decided.batches();
            host.send(from, new Message.Decided(slot.number, new PackedValue(slot.decided.id(), bodies)));
            return true;
        }
        Register register = slot.register;
        if (register == null || request.step() >= register.step()) {
            if (value == null) return false;
            boolean first = register == null;
            register = record(slot, request.step(), new Proposal(request.priority(), value));
            if (first && request.isLeadersFirst()) echoes.onTopRecorded(from, slot.number, value);
        }
        // Even a reply that changed nothing waits: the write that it reflects may still be on its way to the disk.
        host.sendWhenDurable(from, reply(request, register));
        return true;
    }

    private Register record(Slot slot, long step, Proposal proposal) {
        Register before = slot.register;
        Register after = before == null ? Register.of(step, proposal) : before.with(step, proposal);
        if (before != null) check(slot, before, after, proposal);
        if (before != null && after.step() > before.step()) slot.progressAt = host.now();
        if (!after.equals(before)) host.store(slot.number, after.toState());
        slot.register = after;
        return after;
    }

    /**
     * A register that went back could help to decide a second value in a step that others have left. The fast path
     * counts replies by their priority alone, so a second value with the top priority could be decided beside the
     * first.
     */
    private static void check(Slot slot, Register before, Register after, Proposal proposal) {
        if (after.step() < before.step()) {
            throw new InvariantViolation("a register went back", slot.number, before.step(), after.step());
        }
        Proposal best = before.best();
        if (proposal.priority() == Proposal.TOP && best.priority() == Proposal.TOP && !proposal.equals(best)) {
            throw new InvariantViolation(
                    "two values have the top priority", slot.number, best.value(), proposal.value());
        }
    }

    private static Message.Recorded reply(Message.Record request, Register register) {
        Proposal answer = register.answerTo(request.step());
        long priority = answer == null ? Message.Recorded.NO_PROPOSAL : answer.priority();
        Value other = answer == null || request.value().names(answer.value()) ? null : answer.value();
        return new Message.Recorded(
                request.slot(), request.step(), request.incarnation(), register.step(), priority, other);
    }
}
