package io.hedgerow.sim.internal.rules;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Voters;
import java.util.function.Consumer;

/** The one place that names each protocol's rules. */
final class RuleBooks {
    private RuleBooks() {}

    /** The rules of one epoch. Only Raft's tell of voters other than the first. */
    static Rules of(Protocol protocol, Agreed first, Decisions decisions, Consumer<Voters> newVoters, Quorums quorums) {
        return switch (protocol) {
            case RAFT -> new RaftRules(decisions, newVoters, quorums);
            case MULTI_PAXOS -> new PaxosRules(quorums);
            case MENCIUS -> new MenciusRules(first, decisions, quorums);
            case QUEPAXA -> new QuePaxaRules(quorums);
            case RABIA -> new RabiaRules(decisions, quorums);
            case EPAXOS -> new EPaxosRules(first, decisions);
        };
    }
}
