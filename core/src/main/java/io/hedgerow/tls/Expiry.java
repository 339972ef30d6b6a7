package io.hedgerow.tls;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSession;

/**
 * Checks the dates of a peer's certificate. Do so after every handshake: the JDK does not look at them when it resumes a
 * session, or when the certificate is itself among the trusted ones.
 */
public final class Expiry {
    private Expiry() {}

    /**
     * Returns the peer's certificate if it is valid now. Otherwise the session can no longer be resumed.
     *
     * @throws SSLException if the peer showed no certificate, or one that has expired or is not yet valid
     */
    public static X509Certificate requireCurrent(SSLSession session) throws SSLException {
        X509Certificate peer = (X509Certificate) session.getPeerCertificates()[0];
        try {
            peer.checkValidity();
            return peer;
        } catch (CertificateException outOfDate) {
            session.invalidate();
            throw new SSLHandshakeException("the certificate of " + peer.getSubjectX500Principal()
                    + " is valid only from " + peer.getNotBefore().toInstant() + " to "
                    + peer.getNotAfter().toInstant());
        }
    }
}
