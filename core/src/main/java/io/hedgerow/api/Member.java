package io.hedgerow.api;

import java.time.Duration;

/**
 * A member of the cluster, as one node sees it.
 *
 * @param id fixed when the member is added, never zero, and kept when an empty disk replaces a lost one
 * @param address where other members reach it, as {@code host:port}
 * @param started false from being added until its node first joins
 * @param reachable whether this node has a live connection to it; true of the node itself. Hosts connect only where they
 *     need to, so between a host and any member but a voter it says whether the voters hear that member.
 * @param roundTrip the smoothed network round trip from this node; zero if unknown
 * @param zone the label that it shares with members that may fail together with it; empty if it has none
 */
public record Member(
        long id,
        String name,
        String address,
        Role role,
        boolean started,
        boolean reachable,
        Duration roundTrip,
        String zone) {
    /** A member without a zone. */
    public Member(
            long id, String name, String address, Role role, boolean started, boolean reachable, Duration roundTrip) {
        this(id, name, address, role, started, reachable, roundTrip, "");
    }

    /** A member's part in the cluster. */
    public enum Role {
        /** Holds every group that is not {@linkplain GroupOptions#withReplicas placed}, and counts toward its majorities. */
        VOTER,
        /** Holds a full copy of the same groups and takes every call, but never votes. */
        LEARNER,
        /** Takes every call, and holds only its share of the placed groups, in which it votes. Voters hold a share too. */
        HOST,
        /** Holds no data. When half of the voters are lost, it lets the other half go on. */
        WITNESS
    }
}
