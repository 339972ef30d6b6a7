package io.hedgerow.internal.net;

import java.util.Set;

/**
 * The names, besides members' hosts, whose certificates open a member's peer port and admin port.
 *
 * @param commonNames each compared exactly with the common name of a certificate's subject
 * @param hosts names or IP addresses, each checked as a host that was dialled would be
 */
public record AllowedNames(Set<String> commonNames, Set<String> hosts) {
    public static final AllowedNames NONE = new AllowedNames(Set.of(), Set.of());

    public AllowedNames {
        commonNames = Set.copyOf(commonNames);
        hosts = Set.copyOf(hosts);
    }
}
