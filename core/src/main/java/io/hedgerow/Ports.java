package io.hedgerow;

import io.hedgerow.api.Tls;
import io.hedgerow.internal.net.Address;
import io.hedgerow.internal.net.AllowedNames;
import io.hedgerow.internal.net.Security;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a {@link NodeBuilder} has been told about who may come in, and what follows from it for each port. */
final class Ports {
    /** Whom a port serves. */
    enum Access {
        /** Any trusted client, to use, create and inspect groups. */
        CLIENTS,
        /** Any trusted client, for every call. */
        ADMINISTERING_CLIENTS,
        /** Those with a member's certificate or an allowed one, for every call. */
        OPERATORS
    }

    /** Where a port for clients binds, how it is guarded, and what may be done through it. */
    record Endpoint(String address, Security security, Access access) {}

    private final Set<String> allowedCommonNames = new TreeSet<>();
    private final Set<String> allowedHosts = new TreeSet<>();
    final List<String> furtherPeerAddresses = new ArrayList<>();
    boolean allowedNamesRequired;
    boolean plaintextAllowed;
    boolean clientsAdminister;
    Supplier<Optional<String>> adminRefusal = Optional::empty;

    @Nullable
    Tls tls;

    @Nullable
    Tls clientTls;

    @Nullable
    Tls adminTls;

    @Nullable
    String clientListen;

    @Nullable
    String clientAdvertise;

    @Nullable
    String adminListen;

    void allowCommonName(String name) {
        if (name.isBlank()) throw new IllegalArgumentException("an allowed common name cannot be empty");
        allowedCommonNames.add(name);
    }

    void allowHost(String host) {
        allowedHosts.add(Address.checkHost(host));
    }

    /** Refuses settings that would have no effect, since their author relies on one. */
    void check() {
        if (clientListen == null && (clientAdvertise != null || clientTls != null || clientsAdminister)) {
            throw new IllegalStateException(
                    "advertiseToClients, clientTls and allowClientsToAdminister need a clientPort");
        }
        if (adminListen == null && adminTls != null) throw new IllegalStateException("adminTls needs an adminPort");
        boolean allowsNames = !(allowedCommonNames.isEmpty() && allowedHosts.isEmpty());
        if (allowedNamesRequired && !allowsNames) {
            throw new IllegalStateException(
                    "requireAllowedCertificates needs allowCertificateName or allowCertificateHost");
        }
        if (tls == null && adminTls == null && allowsNames) {
            throw new IllegalStateException("allowCertificateName and allowCertificateHost need tls or adminTls");
        }
    }

    Security forPeers() {
        return security(null, allowedNamesRequired);
    }

    List<Endpoint> forClients() {
        List<Endpoint> endpoints = new ArrayList<>();
        if (clientListen != null) {
            Access access = clientsAdminister ? Access.ADMINISTERING_CLIENTS : Access.CLIENTS;
            endpoints.add(new Endpoint(clientListen, security(clientTls, false), access));
        }
        if (adminListen != null) {
            endpoints.add(new Endpoint(adminListen, security(adminTls, allowedNamesRequired), Access.OPERATORS));
        }
        return endpoints;
    }

    /** Where clients, {@code hedgerow status} among them, are told to find this member; empty if they cannot. */
    String clientAddress(String peerAddress) throws IOException {
        String address = clientAdvertise != null ? clientAdvertise : clientListen != null ? clientListen : adminListen;
        if (address == null) return "";
        Address told = Address.parse(address);
        return (told.isWildcard() ? new Address(Address.parse(peerAddress).host(), told.port()) : told).toString();
    }

    private Security security(@Nullable Tls ofThePort, boolean namesRequired) {
        return new Security(
                ofThePort != null ? ofThePort : tls,
                new AllowedNames(allowedCommonNames, allowedHosts, namesRequired),
                plaintextAllowed);
    }
}
