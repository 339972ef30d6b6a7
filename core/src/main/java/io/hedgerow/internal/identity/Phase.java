package io.hedgerow.internal.identity;

import java.util.List;

/** How far a node has got toward being part of a cluster. */
public enum Phase {
    EMPTY,
    /** It will found a cluster with its roster and no other, unless it renounces that first. */
    COMMITTED,
    /** It will not found one with its roster after all. */
    RENOUNCED,
    /** It belongs, for good, to the cluster of its roster. */
    RUNNING;

    /** The order that numbers them on disk and on the wire. */
    public static final List<Phase> ALL = List.of(values());
}
