package io.hedgerow.sim.internal.world;

import java.io.IOException;

/** The input/output error that {@link SimulatedDisk#failNextSync} injects. */
public final class FailedSyncException extends IOException {
    private static final long serialVersionUID = 1;

    FailedSyncException(String file) {
        super(file + ": input/output error");
    }
}
