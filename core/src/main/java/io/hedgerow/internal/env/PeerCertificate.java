package io.hedgerow.internal.env;

import io.hedgerow.spi.Transport;
import org.jspecify.annotations.Nullable;

/** The names in the certificate that the other end of a connection showed. A trusted authority signed it. */
public interface PeerCertificate {
    /** A connection whose other end may have shown one. */
    interface Source {
        @Nullable
        PeerCertificate certificate();
    }

    /** Null without TLS, and for a user's own transport, which decides by itself whom to let in. */
    static @Nullable PeerCertificate of(Transport.Connection connection) {
        return connection instanceof Source source ? source.certificate() : null;
    }

    /** Whether it names the host of this {@code host:port}. */
    boolean namesHostOf(String address);

    /** Whether it has a name that this member was told to allow. */
    boolean hasAllowedName();

    /** Its subject and hosts, on one line of bounded length. */
    String describe();
}
