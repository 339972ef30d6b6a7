package io.hedgerow.internal.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;

/** The rule that nothing is sent or accepted beyond loopback without TLS, unless the program asks for that. */
public final class Plaintext {
    private static final String REFUSAL = "it is beyond loopback and there is no TLS, so anyone on the network could"
            + " read and change all data. Call tls(...) on the builder, or allowPlaintext() if the network is trusted";

    private Plaintext() {}

    /**
     * Fails now, and not at every later attempt, for an address that may not be dialled. It may look the host up.
     *
     * @throws IOException if the address is malformed, or the rule forbids it
     */
    public static void checkDialling(Security security, String address) throws IOException {
        check(security, address, "connect to");
    }

    /** As {@link #checkDialling}, so that a node that may not listen leaves its directory alone. */
    public static void checkListening(Security security, String address) throws IOException {
        check(security, address, "listen on");
    }

    /**
     * Whether a host has addresses and none is a loopback one. A name that is not known yet
     * gives false, and is checked whenever it is dialled.
     */
    static boolean isBeyondLoopback(Address address) {
        try {
            return address.resolve().stream().noneMatch(Plaintext::isLoopback);
        } catch (IOException unknown) {
            return false;
        }
    }

    /**
     * Those of a host's addresses that may be bound or dialled. A name may lead elsewhere each time that it is looked
     * up, so this judges the very addresses that will be used.
     *
     * @throws IOException if there is none
     */
    static List<InetSocketAddress> permitted(Security security, List<InetSocketAddress> found) throws IOException {
        if (!security.isConfinedToLoopback()) return found;
        List<InetSocketAddress> local =
                found.stream().filter(Plaintext::isLoopback).toList();
        if (local.isEmpty()) throw new IOException(REFUSAL);
        return local;
    }

    private static void check(Security security, String address, String action) throws IOException {
        Address parsed = Address.parse(address);
        if (security.isConfinedToLoopback() && isBeyondLoopback(parsed)) {
            throw new IOException("cannot " + action + " " + address + ": " + REFUSAL);
        }
    }

    private static boolean isLoopback(InetSocketAddress address) {
        return address.getAddress().isLoopbackAddress();
    }
}
