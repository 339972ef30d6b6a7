package io.hedgerow.server.client;

import io.hedgerow.internal.net.Address;
import io.hedgerow.internal.net.Plaintext;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;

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

    /** Whether an endpoint with no scheme is beyond loopback. A malformed one is left for its client to refuse. */
    public static boolean isBeyondLoopback(String endpoint) {
        try {
            String host = new URI(PLAINTEXT + endpoint).getHost();
            return Plaintext.isBeyondLoopback(host != null ? new Address(host, 0) : Address.parse(endpoint));
        } catch (URISyntaxException | IOException malformed) {
            return false;
        }
    }
}
