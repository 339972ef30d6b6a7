package io.hedgerow.internal.history;

import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;

/**
 * A witness's word that one half of a group's voters is a quorum throughout an epoch. An epoch has at most one. That half
 * meets itself and every majority, so any two quorums still meet.
 */
public record Grant(long epoch, List<Long> half) {
    public static final Grant NONE = new Grant(0, List.of());

    public static Grant read(Decoder in) {
        return new Grant(in.varint(), in.ids());
    }

    public void write(Encoder out) {
        out.varint(epoch).ids(half);
    }

    /** The half that counts as a quorum under a configuration, or none. In any other epoch the other half may be one. */
    public List<Long> halfIn(Configuration configuration) {
        if (epoch != configuration.epoch()) return List.of();
        Voters voters = configuration.voters();
        return voters.hasActiveWitness() && Quorums.isHalf(voters.members(), half) ? half : List.of();
    }
}
