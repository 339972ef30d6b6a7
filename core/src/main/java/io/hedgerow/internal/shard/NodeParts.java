package io.hedgerow.internal.shard;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.group.Services;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.PeerTable;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.shared.Calls;
import io.hedgerow.internal.shared.Capacity;
import io.hedgerow.internal.shared.Crowd;
import io.hedgerow.internal.shared.Handovers;
import io.hedgerow.internal.shared.LoopWindow;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.internal.storage.Journal;
import io.hedgerow.internal.storage.SharedLog;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** What all the shards of a node share. */
public record NodeParts(
        Environment environment,
        NodeSettings settings,
        Turn turn,
        Mesh mesh,
        Trust trust,
        SharedLog log,
        Meters meters,
        Capacity capacity,
        Function<Protocol, Algorithm<?, ?>> algorithms,
        LongSupplier incarnations) {

    PeerTable peers() {
        return mesh.peers();
    }

    /**
     * Makes what belongs to one shard. A turn ends with its work going to the apply threads and then to the log. The
     * caller adds the links last, so that this member's sync runs beside the others'.
     */
    Shard newShard(Environment own, Turn itsTurn, Peers peers, Trust itsTrust) {
        Limits limits = settings.limits();
        Handovers handovers = new Handovers(itsTurn);
        Journal journal = new Journal(log, own.loop(), itsTurn);
        return new Shard(new Services(
                own,
                limits,
                settings.tuning(),
                peers,
                mesh.clock(),
                itsTrust,
                journal,
                itsTurn,
                new Crowd(),
                handovers,
                new LoopWindow(limits.loopBatches(), own.loop(), itsTurn, meters),
                meters,
                capacity,
                new Calls(own, limits.callTimeoutNanos(), log::whyLate),
                algorithms,
                incarnations));
    }
}
