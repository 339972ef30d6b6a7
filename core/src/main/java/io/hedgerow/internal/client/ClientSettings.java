package io.hedgerow.internal.client;

import java.util.List;

/**
 * What a client is told when it starts.
 *
 * @param addresses client ports, tried in this order
 * @param clusterId the only cluster to talk to, or 0 for whichever answers first
 * @param findMembers whether to use the addresses that members tell of, too
 */
public record ClientSettings(
        List<String> addresses, long clusterId, boolean findMembers, long callTimeoutNanos, long memoryBytes) {}
