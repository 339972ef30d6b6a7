package io.hedgerow.server.config;

import io.hedgerow.api.Tls;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The port for {@code hedgerow status} and {@code admin}. It can read and change everything, so it is never guarded
 * less well than the peer port or the client port.
 *
 * @param tls the peers' files or, if they have none and clients need certificates, the client port's
 * @param trusted whether the operator wrote {@code http://}, and so trusts all who can reach it even while auth is on
 */
public record AdminConfig(String address, @Nullable Tls tls, boolean trusted) {
    private static final String DEFAULT_ADDRESS = "127.0.0.1:2385";
    private static final String PLAINTEXT = "http://";

    /**
     * Returns nothing if there is to be no such port.
     *
     * @param peerUrl where the peer port binds
     * @param defaultIsFree whether no other member is likely to want the default address
     */
    static Optional<AdminConfig> read(Settings settings, Url peerUrl, @Nullable Tls peerTls, boolean defaultIsFree) {
        Tls tls = peerTls != null ? peerTls : requiredOfClients(settings);
        if (peerTls == null && tls != null) {
            settings.notice("clients need certificates, but whoever can reach " + peerUrl
                    + " can pose as a member and read every key: use https peer URLs");
        }
        // The authority that signs for clients gets a say over the cluster only if the operator asks for the port.
        boolean byDefault = defaultIsFree && (peerTls != null || tls == null);
        String text = settings.text(Flag.LISTEN_ADMIN_ADDR).orElse(byDefault ? DEFAULT_ADDRESS : "none");
        if (text.equalsIgnoreCase("none")) return Optional.empty();

        if (text.startsWith(PLAINTEXT)) {
            if (tls == null)
                return Optional.of(new AdminConfig(url(settings, text).address(), null, true));
            throw settings.wrong(
                    Flag.LISTEN_ADMIN_ADDR,
                    (peerTls != null ? "members" : "clients") + " need certificates, so this port does too: leave out "
                            + PLAINTEXT);
        }
        if (!text.matches("[^/\\s]+:[0-9]{1,5}")) {
            throw settings.wrong(Flag.LISTEN_ADMIN_ADDR, "expected HOST:PORT, http://HOST:PORT or none");
        }
        // An http peer URL beyond loopback has already asked for as much.
        if (tls == null && peerUrl.isLoopback() && !Url.isLoopback(text.substring(0, text.lastIndexOf(':')))) {
            throw settings.wrong(
                    Flag.LISTEN_ADMIN_ADDR,
                    "whoever can reach it could read and change every key. Use https peer URLs or, if the network is"
                            + " trusted, write " + PLAINTEXT + text);
        }
        return Optional.of(new AdminConfig(text, tls, false));
    }

    /** Why the port must give only status, if it must. Without certificates, it would give every key to any local user. */
    public Optional<String> refusal(boolean replayed, boolean authEnabled) {
        if (tls != null || trusted || (replayed && !authEnabled)) return Optional.empty();
        if (!authEnabled)
            return Optional.of("this member is starting, and does not know yet whether auth is on: try again");
        return Optional.of(
                "auth is on, and this admin port cannot tell who is calling. Use https peer URLs or, if all who can"
                        + " reach the port may read and change every key, restart the member with "
                        + Flag.LISTEN_ADMIN_ADDR + " "
                        + PLAINTEXT + address);
    }

    private static Url url(Settings settings, String text) {
        return settings.url(Flag.LISTEN_ADMIN_ADDR, text);
    }

    /** Null unless clients need certificates. {@link ClientConfig} refuses some of these files without the others. */
    private static @Nullable Tls requiredOfClients(Settings settings) {
        Optional<Path> certificate = settings.path(Flag.CERT_FILE);
        Optional<Path> key = settings.path(Flag.KEY_FILE);
        Optional<Path> trusted = settings.path(Flag.TRUSTED_CA_FILE);
        if (certificate.isEmpty() || key.isEmpty() || trusted.isEmpty()) return null;
        return new Tls(certificate.get(), key.get(), trusted.get())
                .withRevoked(settings.path(Flag.CLIENT_CRL_FILE).orElse(null));
    }
}
