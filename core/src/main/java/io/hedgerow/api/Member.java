package io.hedgerow.api;

import java.time.Duration;

/**
 * A member of the cluster, as one node sees it.
 *
 * @param id fixed when the member is added, never zero, and kept when an empty disk replaces a lost one
 * @param address where other members reach it, as {@code host:port}
 * @param started false from being added until its node first joins
 * @param reachable whether this node has a live connection to it; true of the node itself
 * @param roundTrip the smoothed network round trip from this node; zero if unknown
 */
public record Member(
        long id, String name, String address, Role role, boolean started, boolean reachable, Duration roundTrip) {
    /** A member's part in every group. */
    public enum Role {
        /** Counts toward majorities. */
        VOTER,
        /** Holds a full copy and takes every call, but never votes. */
        LEARNER
    }
}
