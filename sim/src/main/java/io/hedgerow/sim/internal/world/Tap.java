package io.hedgerow.sim.internal.world;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.node.Algorithms;
import io.hedgerow.spi.LogStore;

/** Stands between one process and its log and cores. By default it changes nothing. */
public interface Tap {
    Tap NONE = new Tap() {};

    default LogStore around(LogStore log) {
        return log;
    }

    default Algorithm<?, ?> algorithm(Protocol protocol) {
        return Algorithms.of(protocol);
    }
}
