package io.hedgerow.lab.failover;

import java.util.List;

/**
 * A server that takes etcd's flags.
 *
 * @param command what starts one member, but for those flags
 */
public record Contender(String name, List<String> command) {}
