package io.hedgerow.internal.node;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.epaxos.EPaxos;
import io.hedgerow.internal.mencius.Mencius;
import io.hedgerow.internal.paxos.MultiPaxos;
import io.hedgerow.internal.quepaxa.QuePaxa;
import io.hedgerow.internal.rabia.Rabia;
import io.hedgerow.internal.raft.Raft;

/** The one place that names the protocols' cores. */
public final class Algorithms {
    private Algorithms() {}

    public static Algorithm<?, ?> of(Protocol protocol) {
        return switch (protocol) {
            case QUEPAXA -> new QuePaxa();
            case MULTI_PAXOS -> new MultiPaxos();
            case MENCIUS -> new Mencius();
            case RAFT -> new Raft();
            case RABIA -> new Rabia();
            case EPAXOS -> new EPaxos();
        };
    }
}
