package io.hedgerow.sim.internal.world;

/** Unwinds the stack of a simulated process that died in the middle of a file operation. */
public final class ProcessDeath extends Error {
    private static final long serialVersionUID = 1;

    ProcessDeath() {
        super("the simulated process has died", null, false, false);
    }
}
