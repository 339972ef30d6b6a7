package io.hedgerow.internal.net;

import java.util.Set;

/**
 * The names, besides members' hosts, whose certificates open a member's peer port and admin port.
 *
 * @param commonNames each compared exactly with the common name of a certificate's subject
 * @param hosts names or IP addresses, each looked for among a certificate's alternative names
 * @param required whether a connection whose certificate has none of them is closed at once
 */
public record AllowedNames(Set<String> commonNames, Set<String> hosts, boolean required) {
    public static final AllowedNames NONE = new AllowedNames(Set.of(), Set.of(), false);

    public AllowedNames {
        commonNames = Set.copyOf(commonNames);
        hosts = Set.copyOf(hosts);
    }
}
