package io.hedgerow.internal.net;

import io.hedgerow.api.Tls;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A certificate authority for tests. */
public final class TestAuthority {
    private final X509Bundle root;

    public TestAuthority(String name) throws Exception {
        root = new CertificateBuilder()
                .subject("CN=" + name)
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
    }

    public X509Bundle issue(CertificateBuilder.Algorithm algorithm, String host) throws Exception {
        return new CertificateBuilder()
                .algorithm(algorithm)
                .subject("CN=" + host)
                .addSanDnsName(host)
                .buildIssuedBy(root);
    }

    public X509Bundle issue(CertificateBuilder request) throws Exception {
        return request.buildIssuedBy(root);
    }

    /** Writes, or overwrites, the files of an end that trusts this authority. */
    public Tls write(Path directory, String host) throws Exception {
        return write(directory, issue(CertificateBuilder.Algorithm.ecp256, host));
    }

    public Tls write(Path directory, X509Bundle identity) throws IOException {
        Files.createDirectories(directory);
        return new Tls(
                Files.writeString(directory.resolve("cert.pem"), identity.getCertificatePathPEM()),
                Files.writeString(directory.resolve("key.pem"), identity.getPrivateKeyPEM()),
                Files.writeString(directory.resolve("ca.pem"), root.getCertificatePEM()));
    }
}
