package io.hedgerow.internal.rabia;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.StallDetector;
import io.hedgerow.internal.consensus.Timer;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.rabia.Message.Decided;
import io.hedgerow.internal.rabia.Message.Fetch;
import io.hedgerow.internal.rabia.Message.Offer;
import io.hedgerow.internal.rabia.Message.Proposal;
import io.hedgerow.internal.rabia.Message.Read;
import io.hedgerow.internal.rabia.Message.State;
import io.hedgerow.internal.rabia.Message.Step;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One voter's part in Rabia. It listens in every slot beyond the prefix, and speaks only in the first: there is no
 * pipeline, and a slot holds one batch, as in the paper. Either would make the voters' proposals differ more often.
 *
 * <p>{@link Offers} fills the {@link BatchQueue}, {@link Rounds} says what follows from a slot's messages, and the
 * {@link Speaker} stores and sends this voter's own.
 */
final class RabiaCore implements Core<Message> {
    /** Added to a round trip, it is how long something that should be on its way is waited for. */
    private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final int MAX_SLOTS_HEARD = 64;

    private static final class Slot {
        final long number;
        final Rounds rounds;

        @Nullable
        Decided decision;

        /** Whether the runtime has the decision. That of a batch waits for the body. */
        boolean reported;

        Slot(long number, Rounds rounds) {
            this.number = number;
            this.rounds = rounds;
        }
    }

    private final Host<Message> host;
    private final Electorate<Message> electorate;
    private final Coin coin;
    private final BatchQueue queue;
    private final Offers offers;
    private final Speaker speaker;
    private final QuorumReads<Message> reads;
    private final StallDetector stall;
    private final Timer timer;
    private final NavigableMap<Long, Slot> slots = new TreeMap<>();

    /** The slot that this voter has last worked on, and when it stops waiting for what is missing there. */
    private long entered;

    private long patientUntil;
    private long stepsTaken;
    private long lastReported;
    private long announced;
    private long announcedAt;
    private boolean lastSlotWasNull;

    RabiaCore(Voters voters, Host<Message> host) {
        this.host = host;
        electorate = new Electorate<>(host, voters);
        coin = new Coin(voters.members());
        queue = new BatchQueue(host);
        offers = new Offers(host, electorate, queue);
        speaker = new Speaker(host, electorate);
        reads = new QuorumReads<>(host, electorate, Read::new);
        stall = new StallDetector(host, electorate);
        timer = new Timer(host);
    }

    @Override
    public void propose(Batch batch) {
        if (!host.hasTakenEffect(batch.id())) offers.offer(batch);
    }

    @Override
    public void requestRead(long id) {
        reads.request(id);
    }

    @Override
    public void receive(long from, Message message) {
        if (!electorate.isVoter(from) || !electorate.isVoter(host.self())) return;
        if (message instanceof Step step) onStep(from, step);
        else if (message instanceof Decided decided) onDecided(decided);
        else if (message instanceof Offer offer) onOffer(from, offer);
        else if (message instanceof Fetch fetch) onFetch(from, fetch);
        else if (message instanceof Read read) reads.receive(from, read.poll());
    }

    private void onStep(long from, Step step) {
        if (step.slot() <= host.prefix()) {
            if (isStraggler(from, step)) host.offerCatchUp(from);
            return;
        }
        if (step instanceof Proposal proposal && queue.isUndecided(proposal.name(), step.slot() - 1))
            queue.add(proposal.head());
        Slot slot = slot(step.slot());
        if (slot.decision == null) {
            slot.rounds.hear(from, step);
            decide(slot, slot.rounds.decision());
        } else if (isStraggler(from, step)) {
            host.send(from, slot.decision);
        }
    }

    /** Whether the sender of a message for a decided slot needs telling, and has not just crossed the announcement. */
    private boolean isStraggler(long from, Step step) {
        return from != host.self() && (step.slot() != announced || host.now() - announcedAt > patienceNanos());
    }

    private void onDecided(Decided decided) {
        if (decided.slot() > host.prefix()) decide(slot(decided.slot()), decided);
    }

    private void onOffer(long from, Offer offer) {
        offers.onOffer(from, offer);
        Slot slot = slots.get(host.prefix() + 1);
        Batch batch = offer.offered().batch();
        if (batch == null || slot == null || slot.reported || slot.decision == null) return;
        if (batch.id().equals(slot.decision.name())) report(slot, batch);
    }

    private void onFetch(long from, Fetch fetch) {
        StampedBatch held = find(fetch.name());
        if (held != null) host.send(from, new Offer(host.prefix(), held));
        else if (fetch.slot() <= host.prefix()) host.offerCatchUp(from);
    }

    /** A voter that has decided casts no more votes, so it tells the others, who might lack a quorum without it. */
    private void decide(Slot slot, @Nullable Decided decision) {
        if (decision == null || slot.decision != null) return;
        slot.decision = decision;
        if (slot.number == host.prefix() + 1) {
            announced = slot.number;
            announcedAt = host.now();
            electorate.sendToOthers(decision);
        }
        reportIfWhole(slot, decision);
    }

    private void reportIfWhole(Slot slot, Decided decision) {
        BatchId name = decision.name();
        StampedBatch held = name == null ? null : find(name);
        if (name == null || held != null) report(slot, held == null ? null : held.batch());
    }

    private void report(Slot slot, @Nullable Batch batch) {
        slot.reported = true;
        lastReported = Math.max(lastReported, slot.number);
        if (batch == null) {
            host.count("rabia.null_slot");
            host.decidedEmpty(slot.number, slot.number);
        } else {
            host.decided(slot.number, Speaker.valueOf(batch));
            // From here on the runtime holds the body, and bounds how many a lagging member holds.
            queue.decided(batch.id(), slot.number);
        }
    }

    private @Nullable StampedBatch find(BatchId name) {
        StampedBatch queued = queue.get(name);
        if (queued != null) return queued;
        Batch proposed = speaker.proposed(name);
        return proposed == null ? null : new StampedBatch(host.prefix(), proposed);
    }

    /** A voter that lags far keeps the slot after its prefix and the latest. Catching up brings those between. */
    private Slot slot(long number) {
        Slot slot = slots.computeIfAbsent(number, any -> new Slot(any, new Rounds(any, electorate.quorums(), coin)));
        if (slots.size() > MAX_SLOTS_HEARD) slots.remove(slots.higherKey(host.prefix() + 1));
        return slot;
    }

    @Override
    public void learned(long slot, Value value) {
        slots.headMap(slot, true).clear();
        for (Batch batch : value.batches()) queue.decided(batch.id(), slot);
        lastSlotWasNull = value.isEmpty();
    }

    @Override
    public void wake() {
        timer.fired();
    }

    @Override
    public void flush() {
        if (!electorate.isVoter(host.self())) return;
        if (lastSlotWasNull) offers.offerHead();
        lastSlotWasNull = false;
        long due = reads.flush();
        due = Math.min(due, workOn(host.prefix() + 1));
        timer.wakeBy(Math.min(due, offers.flush()));
    }

    /** Does what can be done in the slot after the prefix, and returns when to be called again. */
    private long workOn(long number) {
        // Whoever told a reader of a slot, or this voter of a later decision, may have died since.
        long awaited = Math.max(reads.awaitedSlot(), lastReported);
        boolean begun = slots.containsKey(number) || host.slots().containsKey(number);
        if (!begun && awaited < number && queue.head() == null) return rest();
        if (entered != number) {
            entered = number;
            patientUntil = host.now() + patienceNanos();
            speaker.enter(number);
        }
        Slot slot = slot(number);
        if (slot.decision == null) decide(slot, slot.rounds.decision());
        else if (!slot.reported) reportIfWhole(slot, slot.decision);
        if (slot.reported) return rest();

        boolean patient = host.now() < patientUntil;
        boolean behind = awaited > number || slots.lastKey() > number;
        BatchId bodyless = slot.decision == null ? null : slot.decision.name();
        if (bodyless == null) takePart(slot, patient);
        else if (!patient) offers.fetch(bodyless, proposerOf(bodyless, slot));
        if (!patient && (behind || bodyless != null)) host.catchUp();
        if (stall.isOverdue(number + stepsTaken) && bodyless == null) onStall(slot);
        boolean waits = behind || bodyless != null || speaker.round() == Speaker.SILENT;
        return patient && waits ? Math.min(patientUntil, stall.deadline()) : stall.deadline();
    }

    private long rest() {
        stall.clear();
        return Host.NEVER;
    }

    private void takePart(Slot slot, boolean patient) {
        Step next = slot.rounds.after(speaker.round());
        if (next != null) {
            if (next instanceof State state && state.phase() > 1) host.count("rabia.extra_phase");
            stepsTaken++;
            speaker.say(next);
        } else if (speaker.round() == Speaker.SILENT && !awaitsOlderBatch(slot, patient)) {
            if (!patient || queue.head() != null) begin(slot);
        }
    }

    /** Whether another voter has proposed a batch that will head this queue too, once its body is here. */
    private boolean awaitsOlderBatch(Slot slot, boolean patient) {
        StampedBatch head = queue.head();
        boolean awaits = false;
        for (Map.Entry<Long, Step> heard : slot.rounds.in(0).entrySet()) {
            StampedBatch theirs = ((Proposal) heard.getValue()).head();
            if (head != null && head.compareTo(theirs) <= 0) continue;
            if (!host.reachable(heard.getKey()) || !queue.isUndecided(theirs.id(), slot.number - 1)) continue;
            if (queue.add(theirs)) continue;
            awaits = true;
            if (!patient) offers.fetch(theirs.id(), heard.getKey());
        }
        return awaits;
    }

    /** With nothing to propose, a voter is for a null slot. That is always safe, but others will copy it. */
    private void begin(Slot slot) {
        StampedBatch head = queue.head();
        stepsTaken++;
        if (head != null) {
            speaker.propose(slot.number, head);
        } else {
            host.count("rabia.slot_given_up");
            speaker.say(new State(slot.number, 1, null));
        }
    }

    private void onStall(Slot slot) {
        if (speaker.round() == Speaker.SILENT) {
            begin(slot);
        } else if (slot.rounds.in(speaker.round()).containsKey(host.self())) {
            host.count("rabia.step_repeated");
            for (long voter : electorate.others()) speaker.repeatTo(voter);
        } else {
            // The message is still waiting for the disk, where repeats to all would only pile up.
            speaker.repeatTo(host.self());
        }
    }

    private long proposerOf(BatchId name, Slot slot) {
        for (Map.Entry<Long, Step> heard : slot.rounds.in(0).entrySet()) {
            if (name.equals(heard.getValue().name()) && host.reachable(heard.getKey())) return heard.getKey();
        }
        return Host.NOBODY;
    }

    private long patienceNanos() {
        return GRACE_NANOS + electorate.roundTripNanos();
    }

    @Override
    public void reachabilityChanged(long member) {
        if (!electorate.isVoter(member) || !electorate.isVoter(host.self()) || !host.reachable(member)) return;
        offers.onReachable(member);
        if (entered > host.prefix()) speaker.repeatTo(member);
    }

    /** Nobody leads. The runtime still wants one member to do a group's chores. */
    @Override
    public long leader() {
        long preferred = host.preferredLeader();
        long present = host.reachable(preferred) ? preferred : electorate.nextAfter(preferred, host::reachable);
        return present == Host.NOBODY ? preferred : present;
    }

    /** The runtime has made the target its preferred leader, and there is nothing more to hand over. */
    @Override
    public void transferLeadership(long target) {}
}
