package io.hedgerow.internal.net;

import io.hedgerow.api.Tls;
import org.jspecify.annotations.Nullable;

/**
 * How a transport protects its connections.
 *
 * @param tls null for plain TCP
 * @param plaintextAllowed whether plain TCP may go beyond loopback
 */
public record Security(@Nullable Tls tls, AllowedNames allowedNames, boolean plaintextAllowed) {
    /** Mutual TLS or, if {@code tls} is null, plain TCP on loopback. */
    public static Security of(@Nullable Tls tls) {
        return new Security(tls, AllowedNames.NONE, false);
    }

    public boolean isConfinedToLoopback() {
        return tls == null && !plaintextAllowed;
    }
}
