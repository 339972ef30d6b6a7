package io.hedgerow.internal.directory.placement;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;

/**
 * A change of one voter in a placed group's plan.
 *
 * @param version that of the plan which it replaces, so that the second of two placers changes nothing
 * @param from {@link Host#NOBODY} if the group only gains a replica
 */
public record Move(String group, long id, long version, long from, long to, Cause cause) {
    /** Why a replica moves, the most urgent first. */
    public enum Cause {
        /** Its member is lost, or the group has too few. */
        REPAIR,
        /** Its member is leaving. */
        DRAIN,
        /** It is outside the group's home. */
        HOME,
        /** It shares a zone with another, and need not. */
        SPREAD,
        /** Its member holds more than another. */
        BALANCE
    }

    private static final List<Cause> CAUSES = List.of(Cause.values());

    public static Move read(Decoder in) {
        return new Move(in.string(), in.varint(), in.varint(), in.i64(), in.i64(), in.choice(CAUSES));
    }

    public void write(Encoder out) {
        out.string(group).varint(id).varint(version).i64(from).i64(to).u8(CAUSES.indexOf(cause));
    }
}
