package io.hedgerow.sim.internal.world;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.node.Algorithms;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.spi.LogStore;

/** Stands between one process and its log and cores. By default it changes nothing. */
public interface Tap {
    Tap NONE = new Tap() {};

    default LogStore around(LogStore log) {
        return log;
    }

    /** Called once a sync of the data directory has succeeded. The disk's files can be read at no cost. */
    default void directorySynced(Disk disk) {}

    default Algorithm<?, ?> algorithm(Protocol protocol) {
        return Algorithms.of(protocol);
    }
}
