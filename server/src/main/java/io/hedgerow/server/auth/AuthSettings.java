package io.hedgerow.server.auth;

import java.time.Duration;
import java.util.Optional;

/**
 * How a member identifies its callers.
 *
 * @param jwtKeys empty for simple tokens
 * @param certificateNames whether the common name in a client's certificate names a user
 */
public record AuthSettings(Optional<TokenKeys> jwtKeys, Duration tokenLife, int bcryptCost, boolean certificateNames) {
    public static final AuthSettings DEFAULT = new AuthSettings(Optional.empty(), Duration.ofMinutes(5), 10, false);
}
