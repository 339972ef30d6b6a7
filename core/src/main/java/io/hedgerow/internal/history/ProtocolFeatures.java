package io.hedgerow.internal.history;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Levels;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which protocols go with which features. A new protocol has none of them until it is listed here. */
public final class ProtocolFeatures {
    private static final List<Protocol> AT_FIRST_LEVEL =
            List.of(Protocol.QUEPAXA, Protocol.MULTI_PAXOS, Protocol.RAFT, Protocol.MENCIUS);
    /** Those that ask only that any two quorums meet. */
    private static final List<Protocol> WITH_WITNESS =
            List.of(Protocol.QUEPAXA, Protocol.MULTI_PAXOS, Protocol.RAFT, Protocol.MENCIUS);

    private static final List<Protocol> WITH_COMMIT_QUORUM =
            List.of(Protocol.QUEPAXA, Protocol.MULTI_PAXOS, Protocol.RAFT);

    private ProtocolFeatures() {}

    public static boolean takesWitness(Protocol protocol) {
        return WITH_WITNESS.contains(protocol);
    }

    /** Why a group with these voters may not switch to a protocol in a cluster at this format level, or null. */
    public static @Nullable String whyNotSwitch(Voters voters, Protocol next, int level) {
        if (level < Levels.SECOND && !AT_FIRST_LEVEL.contains(next)) return Levels.lacksSecond(next.toString());
        if (voters.commitQuorum() != 0 && !WITH_COMMIT_QUORUM.contains(next))
            return "the group has a commit quorum, which " + next + " cannot use; only " + WITH_COMMIT_QUORUM + " can";
        if (voters.witness() != Host.NOBODY && !takesWitness(next))
            return "the group has a witness, which " + next + " cannot use; remove the witness first";
        return null;
    }
}
