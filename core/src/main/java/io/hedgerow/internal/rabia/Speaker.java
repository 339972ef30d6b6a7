package io.hedgerow.internal.rabia;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.rabia.Message.Proposal;
import io.hedgerow.internal.rabia.Message.Step;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * This voter's own messages in the slot after the prefix. It sends at most one in each round, across restarts too: the
 * slot's stored state is the latest message, with the batch that this voter proposed as its value.
 */
final class Speaker {
    static final int SILENT = -1;

    private final Host<Message> host;
    private final Electorate<Message> electorate;
    private @Nullable Step latest;

    Speaker(Host<Message> host, Electorate<Message> electorate) {
        this.host = host;
        this.electorate = electorate;
    }

    static Value valueOf(Batch batch) {
        return new Value(Value.NO_NOTE, List.of(batch));
    }

    /** Moves to a slot, and sends again what an earlier core last said there. */
    void enter(long slot) {
        SlotState stored = host.slots().get(slot);
        latest = null;
        if (stored == null) return;
        Step step = (Step) Message.read(new Decoder(stored.state()));
        if (step instanceof Proposal proposal) {
            Batch batch = stored.values().get(0).batches().get(0);
            step = new Proposal(slot, new StampedBatch(proposal.head().stamp(), batch).brief());
        }
        host.count("rabia.resumed");
        publish(step);
    }

    /** The last round in which this voter spoke, or {@link #SILENT}. */
    int round() {
        return latest == null ? SILENT : latest.round();
    }

    void propose(long slot, StampedBatch head) {
        store(new Proposal(slot, head.nameOnly()), List.of(valueOf(Objects.requireNonNull(head.batch()))));
        publish(new Proposal(slot, head.brief()));
    }

    /** Sends a state or a vote. The proposed batch stays stored: its proposers may be all that hold a decided one. */
    void say(Step step) {
        SlotState stored = host.slots().get(step.slot());
        store(step, stored == null ? List.of() : stored.values());
        publish(step);
    }

    void repeatTo(long voter) {
        if (latest != null) host.sendWhenDurable(voter, latest);
    }

    /** The batch of this name, if this voter has proposed it in a slot beyond the prefix. */
    @Nullable
    Batch proposed(BatchId name) {
        for (SlotState stored : host.slots().values()) {
            for (Value value : stored.values()) {
                Batch batch = value.batches().get(0);
                if (batch.id().equals(name)) return batch;
            }
        }
        return null;
    }

    private void store(Step step, List<Value> proposed) {
        if (step.round() <= round()) throw new InvariantViolation("a second message in one round", round(), step);
        Encoder out = new Encoder();
        step.write(out);
        host.store(step.slot(), new SlotState(out.toByteArray(), proposed));
    }

    private void publish(Step step) {
        latest = step;
        for (long voter : electorate.others()) repeatTo(voter);
        repeatTo(host.self());
    }
}
