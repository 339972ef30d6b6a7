package io.hedgerow.sim.internal.kit;

/** A query, and how to name it in a message. */
public record Probe(String label, byte[] query) {}
