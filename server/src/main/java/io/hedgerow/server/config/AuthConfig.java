package io.hedgerow.server.config;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How passwords are hashed, and what a user gets for one.
 *
 * @param jwt empty for simple tokens
 * @param simpleTokenTtl how long a simple token lasts
 */
public record AuthConfig(Optional<JwtConfig> jwt, Duration simpleTokenTtl, int bcryptCost) {
    private static final long DEFAULT_TTL_SECONDS = 300;
    private static final int DEFAULT_COST = 10;
    private static final int LEAST_COST = 4;
    private static final int GREATEST_COST = 31;

    static AuthConfig read(Settings settings) {
        long ttl = settings.number(Flag.AUTH_TOKEN_TTL, DEFAULT_TTL_SECONDS, Integer.MAX_VALUE);
        return new AuthConfig(jwt(settings), Duration.ofSeconds(ttl), bcryptCost(settings));
    }

    private static Optional<JwtConfig> jwt(Settings settings) {
        List<String> parts = settings.list(Flag.AUTH_TOKEN);
        return switch (parts.isEmpty() ? "simple" : parts.get(0)) {
            case "simple" -> Optional.empty();
            case "jwt" -> Optional.of(JwtConfig.read(settings, parts.subList(1, parts.size())));
            default -> throw settings.wrong(Flag.AUTH_TOKEN, "expected simple, or jwt and its options");
        };
    }

    private static int bcryptCost(Settings settings) {
        long cost = settings.number(Flag.BCRYPT_COST, DEFAULT_COST, Long.MAX_VALUE);
        if (cost >= LEAST_COST && cost <= GREATEST_COST) return (int) cost;
        settings.notice(Flag.BCRYPT_COST + " is not from " + LEAST_COST + " to " + GREATEST_COST + ", so it is "
                + DEFAULT_COST);
        return DEFAULT_COST;
    }
}
