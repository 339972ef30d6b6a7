package io.hedgerow.server.config;

import io.hedgerow.server.auth.TokenKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The options of {@code --auth-token jwt}. It has the files that its method needs.
 *
 * @param signMethod as JWT names it, such as {@code RS256}
 * @param privateKey the shared secret if the method is {@code HS*}; empty on a member that only verifies tokens
 */
record JwtConfig(String signMethod, Optional<Path> publicKey, Optional<Path> privateKey, Duration ttl) {
    private static final Duration DEFAULT_TTL = Duration.ofMinutes(5);
    private static final Set<String> OPTIONS = Set.of("sign-method", "pub-key", "priv-key", "ttl");

    static JwtConfig read(Settings settings, List<String> written) {
        Map<String, String> options = options(settings, written);
        String method = options.getOrDefault("sign-method", "");
        if (!method.matches("(RS|PS|ES|HS)(256|384|512)|EdDSA")) {
            throw settings.wrong(
                    Flag.AUTH_TOKEN, "sign-method must be EdDSA, or RS, PS, ES or HS followed by 256, 384 or 512");
        }
        Optional<Path> publicKey = Optional.ofNullable(options.get("pub-key")).map(Path::of);
        Optional<Path> privateKey = Optional.ofNullable(options.get("priv-key")).map(Path::of);
        if (method.startsWith("HS") && privateKey.isEmpty())
            throw settings.wrong(Flag.AUTH_TOKEN, method + " needs priv-key=FILE");
        if (!method.startsWith("HS") && publicKey.isEmpty()) {
            throw settings.wrong(
                    Flag.AUTH_TOKEN,
                    method + " needs pub-key=FILE, which 'openssl pkey -pubout' makes from the private key");
        }
        Duration ttl = Optional.ofNullable(options.get("ttl"))
                .map(text -> settings.timeWithUnit(Flag.AUTH_TOKEN, text))
                .filter(time -> !time.isZero())
                .orElse(DEFAULT_TTL);
        return new JwtConfig(method, publicKey, privateKey, ttl);
    }

    TokenKeys readKeys(Settings settings) {
        try {
            return signMethod.startsWith("HS")
                    ? TokenKeys.readSecret(signMethod, privateKey.orElseThrow())
                    : TokenKeys.readPair(signMethod, publicKey.orElseThrow(), privateKey);
        } catch (IOException unusable) {
            throw settings.wrong(Flag.AUTH_TOKEN, String.valueOf(unusable.getMessage()));
        }
    }

    private static Map<String, String> options(Settings settings, List<String> written) {
        Map<String, String> options = new TreeMap<>();
        for (String option : written) {
            String[] parts = option.split("=", 2);
            if (parts.length < 2)
                throw settings.wrong(Flag.AUTH_TOKEN, "'" + option + "' is not of the form NAME=VALUE");
            if (!OPTIONS.contains(parts[0])) {
                settings.notice("'" + parts[0] + "' is not an option of " + Flag.AUTH_TOKEN + ", and is ignored");
            } else if (!parts[1].isEmpty() && options.put(parts[0], parts[1]) != null) {
                throw settings.wrong(Flag.AUTH_TOKEN, parts[0] + " is set twice");
            }
        }
        return options;
    }
}
