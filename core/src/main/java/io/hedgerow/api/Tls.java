package io.hedgerow.api;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * PEM files for mutual TLS. They are read again when they change, so certificates can be renewed while running.
 *
 * @param certificate this end's chain, which must name the host that others dial
 * @param privateKey its unencrypted key
 * @param trusted the authorities that may sign the other end's certificate
 * @param diallingCertificate the chain that this end shows when it is the one that dials
 * @param diallingKey its unencrypted key
 * @param revoked revocation lists in PEM or DER form, or null. A certificate on one opens no new connection.
 */
public record Tls(
        Path certificate,
        Path privateKey,
        Path trusted,
        Path diallingCertificate,
        Path diallingKey,
        @Nullable Path revoked) {

    /** One certificate for dialling and for being dialled, and no revocation list. */
    public Tls(Path certificate, Path privateKey, Path trusted) {
        this(certificate, privateKey, trusted, certificate, privateKey, null);
    }

    /** For an authority that issues a certificate either to a server or to a client. */
    public Tls withDialling(Path chain, Path key) {
        return new Tls(certificate, privateKey, trusted, chain, key, revoked);
    }

    public Tls withRevoked(@Nullable Path lists) {
        return new Tls(certificate, privateKey, trusted, diallingCertificate, diallingKey, lists);
    }
}
