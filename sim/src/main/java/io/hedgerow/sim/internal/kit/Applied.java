package io.hedgerow.sim.internal.kit;

import java.util.List;

/** What came of a command. The reply is the machine's own array. */
public record Applied(byte[] reply, List<Effect> effects) {}
