package io.hedgerow.internal.net;

import io.hedgerow.internal.env.PeerCertificate;
import io.hedgerow.tls.CertificateNames;
import io.hedgerow.tls.Expiry;
import io.hedgerow.tls.Revocations;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** Starts TLS on a socket, and makes the checks of the other end that the JDK does not. It reads no file. */
record Handshakes(SslContext accepting, SslContext dialing, Revocations revocations, AllowedNames allowed) {
    /** One socket's handshake. */
    final class Handshake {
        final SslHandler handler;
        private final @Nullable String uncheckedHost;

        private Handshake(SslHandler handler, @Nullable String uncheckedHost) {
            this.handler = handler;
            this.uncheckedHost = uncheckedHost;
        }

        /** Returns the other end's certificate if it passes. Call it once the JDK has accepted that certificate. */
        PeerCertificate conclude() throws SSLException {
            SSLSession session = handler.engine().getSession();
            PeerCertificate shown = new NamedCertificate(Expiry.requireCurrent(session), allowed);
            revocations.requireNoneIn(session);
            if (uncheckedHost != null && !CertificateNames.areShownIn(uncheckedHost, session)) {
                throw new SSLHandshakeException(
                        "the certificate (" + shown.describe() + ") does not name " + uncheckedHost);
            }
            if (allowed.required() && !shown.hasAllowedName()) {
                throw new SSLHandshakeException("the certificate (" + shown.describe() + ") has no allowed name");
            }
            return shown;
        }
    }

    Handshake accept(ByteBufAllocator allocator) {
        return new Handshake(accepting.newHandler(allocator), null);
    }

    Handshake dial(ByteBufAllocator allocator, Address target) {
        if (!CertificateNames.isBeyondTheJdk(target.host())) {
            return new Handshake(dialing.newHandler(allocator, target.host(), target.port()), null);
        }
        SslHandler handler = dialing.newHandler(allocator);
        SSLParameters parameters = handler.engine().getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm(""); // null would leave it as it is
        handler.engine().setSSLParameters(parameters);
        return new Handshake(handler, target.host());
    }
}
