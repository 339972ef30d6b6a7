package io.hedgerow.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A key, and the certificates to show with it.
 *
 * @param chain the key's own certificate, and then each one's issuer: the JDK takes no other order
 */
public record Credentials(PrivateKey key, List<X509Certificate> chain) {
    /**
     * Finds the key's certificate and its issuers in a file that may have them in any order, twice, or among others.
     *
     * @throws IOException naming the file, if either is unusable or no certificate is the key's
     */
    public static Credentials of(Pem certificateFile, Pem keyFile) throws IOException {
        List<X509Certificate> all = certificateFile.certificates();
        IOException firstFailure = null;
        for (X509Certificate candidate : all) {
            try {
                return new Credentials(keyFile.keyOf(candidate), chainFrom(candidate, all));
            } catch (IOException notItsKey) {
                if (firstFailure == null) firstFailure = notItsKey;
            }
        }
        throw Objects.requireNonNull(firstFailure);
    }

    /** Leaves out the key. */
    @Override
    public String toString() {
        return chain.get(0).getSubjectX500Principal().toString();
    }

    private static List<X509Certificate> chainFrom(X509Certificate own, List<X509Certificate> all) {
        List<X509Certificate> chain = new ArrayList<>();
        for (Optional<X509Certificate> next = Optional.of(own); next.isPresent(); ) {
            X509Certificate last = next.get();
            chain.add(last);
            next = all.stream()
                    .filter(other -> !chain.contains(other) && hasIssued(other, last))
                    .findFirst();
        }
        return List.copyOf(chain);
    }

    /** An authority that has changed its key keeps its name, so the name alone does not tell. */
    private static boolean hasIssued(X509Certificate authority, X509Certificate certificate) {
        if (!authority.getSubjectX500Principal().equals(certificate.getIssuerX500Principal())) return false;
        try {
            certificate.verify(authority.getPublicKey());
            return true;
        } catch (GeneralSecurityException anotherKey) {
            return false;
        }
    }
}
