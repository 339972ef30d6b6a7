package io.hedgerow.api;

import java.util.List;

/**
 * Which formats a cluster's members may store and send. A cluster stays at its level through an upgrade, so that any
 * member can go back to the earlier release, until it is {@linkplain Cluster#raiseFormatLevel raised}.
 *
 * @param current the level that the members have agreed on
 * @param attainable the highest level that every member is known to offer, and at least the current one
 * @param newest the highest level that the member which answered knows
 * @param waitingFor what keeps the cluster from the newest level, such as {@code 'c' runs an older release}
 * @param certificateMismatches the members and recent administrators whose certificates level 2 refuses, as the member
 *     which answered sees them
 */
public record FormatLevel(
        int current, int attainable, int newest, List<String> waitingFor, List<String> certificateMismatches) {
    public FormatLevel {
        waitingFor = List.copyOf(waitingFor);
        certificateMismatches = List.copyOf(certificateMismatches);
    }

    public boolean canBeRaised() {
        return attainable > current;
    }
}
