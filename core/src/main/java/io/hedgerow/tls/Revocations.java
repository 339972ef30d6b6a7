package io.hedgerow.tls;

import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * The certificates that their authorities have withdrawn. The operator supplies the file, and it can only shut
 * certificates out, so its signatures and dates are not checked.
 */
public final class Revocations {
    private static final Revocations NONE = new Revocations(List.of());

    private final List<X509CRL> lists;

    private Revocations(List<X509CRL> lists) {
        this.lists = lists;
    }

    /**
     * Reads a file, which must be usable now. The supplier reads it again, as {@link PemFiles} does.
     *
     * @param file null if nothing is revoked
     */
    public static Supplier<Revocations> in(@Nullable Path file) throws IOException {
        if (file == null) return () -> NONE;
        return new PemFiles<>(List.of(file), read -> new Revocations(read.get(0).revocationLists()))::current;
    }

    /**
     * Checks every certificate that the other end showed. Do so after each handshake, since a session may be resumed.
     *
     * @throws SSLException if one is revoked
     */
    public void requireNoneIn(SSLSession session) throws SSLException {
        for (Certificate shown : session.getPeerCertificates()) {
            if (shown instanceof X509Certificate certificate
                    && lists.stream().anyMatch(list -> list.isRevoked(shown))) {
                throw new SSLHandshakeException("the certificate (" + new CertificateNames(certificate)
                        + ") with the serial number "
                        + certificate.getSerialNumber().toString(16) + " is revoked");
            }
        }
    }
}
