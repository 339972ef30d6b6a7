package io.hedgerow.sim.internal.kit;

import java.util.List;

/**
 * The commands of one seed in the order in which they were applied, and what one machine made of them that was never
 * restored.
 *
 * @param halfway that machine's snapshot after the entry at {@link #middle}
 */
public record Trace(long seed, List<Entry> entries, byte[] halfway) {
    /** A command, the queries to ask after it, and what both must show. */
    public record Entry(Step step, List<Probe> probes, Facts expected) {}

    static int middle(List<Entry> entries) {
        return entries.size() / 2;
    }
}
