package io.hedgerow.sim.toy;

import io.hedgerow.internal.consensus.Backlog;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Forwarder;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.StallDetector;
import io.hedgerow.internal.consensus.Timer;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.quorum.Tally;
import io.hedgerow.sim.toy.FixedSequencer.Kind;
import io.hedgerow.sim.toy.FixedSequencer.Message;
import io.hedgerow.sim.toy.FixedSequencer.Read;
import io.hedgerow.sim.toy.FixedSequencer.Step;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * One member's part in {@link FixedSequencer}. It is safe because a slot only ever leaves the sequencer with one value.
 */
final class FixedSequencerCore implements Core<Message> {
    private final Host<Message> host;
    private final long sequencer;
    private final Electorate<Message> electorate;
    private final Backlog backlog = new Backlog();
    private final Forwarder<Message> forwarder;
    private final QuorumReads<Message> reads;
    private final StallDetector stall;
    private final Timer timer;
    private final NavigableMap<Long, Tally> votes = new TreeMap<>();
    private long awaitedByOthers;

    FixedSequencerCore(Voters voters, Host<Message> host) {
        this.host = host;
        sequencer = voters.members().get(0);
        electorate = new Electorate<>(host, voters);
        forwarder = new Forwarder<>(host, electorate, backlog, batches -> new Step(Kind.SUBMIT, 0, valueOf(batches)));
        forwarder.redirect(sequencer);
        reads = new QuorumReads<>(host, electorate, Read::new);
        stall = new StallDetector(host, electorate);
        timer = new Timer(host);
    }

    @Override
    public void propose(Batch batch) {
        backlog.add(batch);
    }

    @Override
    public void requestRead(long id) {
        reads.request(id);
    }

    @Override
    public void receive(long from, Message message) {
        if (!electorate.isVoter(from) || !electorate.isVoter(host.self())) return;
        if (message instanceof Read read) reads.receive(from, read.poll());
        if (!(message instanceof Step step)) return;
        switch (step.kind()) {
            case SUBMIT -> {
                step.value().batches().forEach(backlog::add);
                awaitedByOthers = Math.max(awaitedByOthers, step.slot());
            }
            case STORE -> onStore(step.slot(), step.value());
            case STORED -> onStored(from, step.slot());
            case DECIDED -> decide(step.slot());
        }
    }

    private void onStore(long slot, Value value) {
        if (slot <= host.prefix()) {
            host.offerCatchUp(sequencer);
            return;
        }
        if (!host.slots().containsKey(slot)) store(slot, value);
        host.sendWhenDurable(sequencer, new Step(Kind.STORED, slot, Value.EMPTY));
    }

    private void onStored(long voter, long slot) {
        if (slot <= host.prefix()) return;
        if (!votes.computeIfAbsent(slot, any -> electorate.newTally()).add(voter)) return;
        host.count("toy.decided");
        decide(slot);
        electorate.sendToOthers(new Step(Kind.DECIDED, slot, Value.EMPTY));
    }

    private void decide(long slot) {
        SlotState stored = host.slots().get(slot);
        if (stored != null) host.decided(slot, stored.values().get(0));
        else host.catchUp();
    }

    @Override
    public void learned(long slot, Value value) {
        backlog.removeAll(value);
        votes.headMap(slot, true).clear();
    }

    @Override
    public void flush() {
        if (!electorate.isVoter(host.self())) return;
        long readsDue = reads.flush();
        timer.wakeBy(Math.min(readsDue, host.self() == sequencer ? sequence() : forward()));
    }

    private long sequence() {
        long awaited = Math.max(reads.awaitedSlot(), awaitedByOthers);
        while (backlog.hasUnsent() || lastSlot() < awaited) {
            store(lastSlot() + 1, valueOf(backlog.takeUnsent()));
            replicate(lastSlot());
        }
        if (host.slots().isEmpty()) stall.clear();
        else if (stall.isOverdue(host.prefix())) host.slots().keySet().forEach(this::replicate);
        return stall.deadline();
    }

    /** The value waits for the sequencer's own disk. If it left sooner, a restarted sequencer could reuse its slot. */
    private void replicate(long slot) {
        Step request =
                new Step(Kind.STORE, slot, host.slots().get(slot).values().get(0));
        for (long other : electorate.others()) host.sendWhenDurable(other, request);
        host.send(host.self(), request);
    }

    private long forward() {
        if (backlog.isEmpty() && reads.awaitedSlot() <= host.prefix()) {
            forwarder.idle();
            return Host.NEVER;
        }
        long progress = backlog.isEmpty() ? host.prefix() : ~backlog.progress();
        Forwarder.Status status = forwarder.check(progress);
        // A read may wait for a slot that the sequencer reported and then lost in a crash.
        if (status != Forwarder.Status.WAITING)
            host.send(sequencer, new Step(Kind.SUBMIT, reads.awaitedSlot(), Value.EMPTY));
        if (status == Forwarder.Status.TIMED_OUT) {
            forwarder.redirect(sequencer);
            forwarder.check(progress);
        }
        return forwarder.flush();
    }

    private long lastSlot() {
        return host.slots().isEmpty() ? host.prefix() : host.slots().lastKey();
    }

    private void store(long slot, Value value) {
        host.store(slot, new SlotState(new byte[0], List.of(value)));
    }

    private static Value valueOf(List<Batch> batches) {
        return new Value(Value.NO_NOTE, batches);
    }

    @Override
    public void wake() {
        timer.fired();
    }

    @Override
    public void reachabilityChanged(long member) {
        if (member == sequencer && forwarder.hasTarget()) forwarder.redirect(sequencer);
    }

    @Override
    public long leader() {
        return sequencer;
    }

    @Override
    public void transferLeadership(long target) {}
}
