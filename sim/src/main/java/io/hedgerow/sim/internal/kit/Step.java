package io.hedgerow.sim.internal.kit;

import java.time.Instant;

/** A command, and all that its context tells the machine. */
public record Step(long position, Instant time, int version, byte[] command) {}
