package io.hedgerow.internal.consensus;

import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * The members whose votes count, by storage id, in an order that all replicas share.
 *
 * @param outgoing empty, except during a joint change, when a quorum needs a quorum of these as well
 */
public record Voters(List<Long> members, List<Long> outgoing) {
    public static Voters of(List<Long> members) {
        return new Voters(List.copyOf(members), List.of());
    }

    public static Voters read(Decoder in) {
        return new Voters(in.ids(), in.ids());
    }

    public void write(Encoder out) {
        out.ids(members).ids(outgoing);
    }

    public boolean isJoint() {
        return !outgoing.isEmpty();
    }

    public boolean contains(long member) {
        return members.contains(member) || outgoing.contains(member);
    }

    /** Everyone who has a vote, each once. */
    public List<Long> all() {
        return isJoint()
                ? Stream.concat(members.stream(), outgoing.stream()).distinct().toList()
                : members;
    }

    /** Whether the voters that pass the test form a quorum. */
    public boolean isQuorum(LongPredicate agrees) {
        return Quorums.isJointQuorum(members, outgoing, agrees);
    }
}
