package io.hedgerow.internal.net;

import io.hedgerow.internal.env.PeerCertificate;
import io.hedgerow.tls.CertificateNames;
import java.io.IOException;
import java.security.cert.X509Certificate;

/** A real certificate, and the names that the port at which it was shown allows. */
final class NamedCertificate implements PeerCertificate {
    private final CertificateNames names;
    private final AllowedNames allowed;

    NamedCertificate(X509Certificate certificate, AllowedNames allowed) {
        names = new CertificateNames(certificate);
        this.allowed = allowed;
    }

    @Override
    public boolean namesHostOf(String address) {
        try {
            return names.nameHost(Address.parse(address).host());
        } catch (IOException notAnAddress) {
            return false;
        }
    }

    @Override
    public boolean hasAllowedName() {
        return names.includeAny(allowed.commonNames(), allowed.hosts());
    }

    @Override
    public String describe() {
        return names.toString();
    }
}
