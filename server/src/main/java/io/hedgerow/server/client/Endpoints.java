package io.hedgerow.server.client;

import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Stream;

/** The command line's rule for plaintext: beyond loopback, it must be asked for with an {@code http://} endpoint. */
public final class Endpoints {
    public static final String PLAINTEXT = "http://";

    private Endpoints() {}

    /**
     * Checks the endpoints of a command that was given no TLS files. It connects to none.
     *
     * @throws IllegalArgumentException for one that is beyond loopback and has no scheme
     */
    public static void refuseUnaskedPlaintext(List<String> endpoints) {
        for (String endpoint : endpoints) {
            String address = endpoint.strip();
            if (address.contains("://") || !isBeyondLoopback(address)) continue;
            throw new IllegalArgumentException("the endpoint " + address + " is beyond loopback: give TLS files,"
                    + " or write " + PLAINTEXT + address
                    + " to send plaintext");
        }
    }

    /** Whether an endpoint with no scheme is beyond loopback. A malformed or unknown one is left for its client to refuse. */
    public static boolean isBeyondLoopback(String endpoint) {
        try {
            String host = new URI(PLAINTEXT + endpoint).getHost();
            // URI finds no host in a name with an underscore, which containers often have.
            if (host == null) host = endpoint.replaceFirst(":[0-9]+$", "");
            return Stream.of(InetAddress.getAllByName(host)).noneMatch(InetAddress::isLoopbackAddress);
        } catch (URISyntaxException | UnknownHostException unusable) {
            return false;
        }
    }
}
