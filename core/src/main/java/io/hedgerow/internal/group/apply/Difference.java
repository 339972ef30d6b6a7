package io.hedgerow.internal.group.apply;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/**
 * Where two replicas parted: after the last position at which they were seen to agree, and by the first at which they
 * were seen not to.
 *
 * @param inReplies whether replies showed it, and not only the digests of the state
 */
public record Difference(long after, long by, boolean inReplies) {
    public static Difference read(Decoder in) {
        return new Difference(in.varint(), in.varint(), in.bool());
    }

    public void write(Encoder out) {
        out.varint(after).varint(by).bool(inReplies);
    }

    /** Whether this says no less than the other, which may be the same difference seen through fewer marks. */
    public boolean isWithin(Difference other) {
        return after >= other.after && by <= other.by;
    }

    public String describe(String other) {
        String what = inReplies ? "its replies differ from those of '" : "its state differs from that of '";
        return what
                + other
                + (after + 1 >= by ? "' at position " + by : "' at a position from " + (after + 1) + " to " + by);
    }
}
