package io.hedgerow.server.config;

import io.hedgerow.server.auth.AuthSettings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Reads how passwords are hashed, and what a user gets for one. */
final class AuthConfig {
    private static final int DEFAULT_COST = AuthSettings.DEFAULT.bcryptCost();
    private static final int LEAST_COST = 4;
    private static final int GREATEST_COST = 31;

    private AuthConfig() {}

    static AuthSettings read(Settings settings) {
        long ttl = settings.number(
                Flag.AUTH_TOKEN_TTL, AuthSettings.DEFAULT.tokenLife().toSeconds(), Integer.MAX_VALUE);
        Optional<JwtConfig> jwt = jwt(settings);
        return new AuthSettings(
                jwt.map(options -> options.readKeys(settings)),
                jwt.map(JwtConfig::ttl).orElse(Duration.ofSeconds(ttl)),
                bcryptCost(settings),
                settings.isOn(Flag.CLIENT_CERT_AUTH));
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
