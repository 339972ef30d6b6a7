package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.List;

/**
 * Who owns which slot, and who is the steward: the voter that is first in line to revoke, and to suggest on behalf of
 * others. The steward is what Mencius reports as its leader, though it has no part in anybody else's ordinary writes.
 */
final class SlotOwners implements Agreed {
    private final Voters voters;
    private final long firstSlot;
    private long nominee;

    SlotOwners(Voters voters, long firstSlot, long nominee) {
        this.voters = voters;
        this.firstSlot = firstSlot;
        this.nominee = nominee;
    }

    /** A value that makes a voter the steward. */
    static Value nomination(long voter) {
        return new Value(new Encoder(Long.BYTES).i64(voter).toByteArray(), List.of());
    }

    /** The distance between one slot of an owner and its next. */
    int stride() {
        return voters.members().size();
    }

    long ownerOf(long slot) {
        return voters.members().get(Math.floorMod(slot - firstSlot, stride()));
    }

    /** The owner's first slot that is not below {@code slot}. */
    long slotFrom(long owner, long slot) {
        return alignWith(firstSlot + voters.members().indexOf(owner), slot);
    }

    /** The first slot not below {@code slot} that has the same owner as {@code model}. */
    long alignWith(long model, long slot) {
        return slot + Math.floorMod(model - slot, stride());
    }

    /** The part of a range that lies beyond a slot, which may be nothing. */
    Range beyond(Range range, long slot) {
        if (range.from() > slot) return range;
        return new Range(Math.min(range.to(), alignWith(range.from(), slot + 1)), range.to());
    }

    /** What is left of a range without the slots of these commands, which are in order. */
    List<Range> around(Range range, List<Command> commands) {
        List<Range> gaps = new ArrayList<>();
        long from = range.from();
        for (Command command : commands) {
            if (command.slot() > from) gaps.add(new Range(from, command.slot()));
            from = Math.max(from, command.slot() + stride());
        }
        if (from < range.to()) gaps.add(new Range(from, range.to()));
        return gaps;
    }

    long steward(long preferred) {
        return nominee != Host.NOBODY ? nominee : preferred;
    }

    @Override
    public void fold(long slot, Value value) {
        if (value.note().length > 0) nominee = new Decoder(value.note()).i64();
    }

    @Override
    public Voters voters() {
        return voters;
    }

    @Override
    public void write(Encoder out) {
        voters.write(out);
        out.varint(firstSlot).i64(nominee);
    }
}
