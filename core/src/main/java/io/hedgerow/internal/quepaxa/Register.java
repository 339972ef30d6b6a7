package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The paper's interval summary register: all that a recorder knows of one slot. Time within a slot is {@code step = 4 *
 * round + phase}, from {@link #FIRST_STEP}.
 *
 * @param first the first proposal of this step
 * @param best the greatest proposal of this step
 * @param previous the greatest proposal of the step just before, if this recorder took part in it
 */
record Register(
        long step, Proposal first, Proposal best, @Nullable Proposal previous) {
    static final long FIRST_STEP = 4;

    static int phase(long step) {
        return (int) (step % 4);
    }

    static Register of(long step, Proposal proposal) {
        return new Register(step, proposal, proposal, null);
    }

    /** The register after a proposal for the given step. */
    Register with(long at, Proposal proposal) {
        if (at < step) return this;
        if (at == step) return new Register(step, first, Proposal.max(best, proposal), previous);
        return new Register(at, proposal, proposal, at == step + 1 ? best : null);
    }

    /** The one proposal that a proposer at the given step acts on, so that a reply need carry no other. */
    @Nullable
    Proposal answerTo(long asked) {
        if (asked < step || phase(step) == 0) return first;
        return phase(step) == 1 ? null : previous;
    }

    SlotState toState() {
        List<Value> values = new ArrayList<>(1);
        Encoder out = new Encoder(40).varint(step).bool(previous != null);
        write(first, values, out);
        write(best, values, out);
        if (previous != null) write(previous, values, out);
        return new SlotState(out.toByteArray(), values);
    }

    static Register from(SlotState stored) {
        Decoder in = new Decoder(stored.state());
        long step = in.varint();
        boolean hasPrevious = in.bool();
        return new Register(step, read(in, stored), read(in, stored), hasPrevious ? read(in, stored) : null);
    }

    private static void write(Proposal proposal, List<Value> values, Encoder out) {
        if (!values.contains(proposal.value())) values.add(proposal.value());
        out.i64(proposal.priority()).u8(values.indexOf(proposal.value()));
    }

    private static Proposal read(Decoder in, SlotState stored) {
        return new Proposal(in.i64(), in.choice(stored.values()));
    }
}
