package io.hedgerow.internal.net;

import io.hedgerow.api.Tls;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The TLS settings that the PEM files now describe. It reads files, so it is never used on the loop. */
final class Certificates {
    record Contexts(SslContext accepting, SslContext dialing) {}

    private static final Logger LOG = LoggerFactory.getLogger(Certificates.class);

    private final Tls tls;
    private List<Pem> loaded;
    private Contexts contexts;
    private String lastComplaint = "";

    Certificates(Tls tls) throws IOException {
        this.tls = tls;
        loaded = readFiles();
        contexts = build(loaded);
    }

    /** Files that are unusable, as they are halfway through a renewal, leave the previous settings in force. */
    synchronized Contexts current() {
        try {
            List<Pem> files = readFiles();
            if (!files.equals(loaded)) {
                contexts = build(files);
                loaded = files;
                LOG.info("Reloaded the TLS certificate {}", tls.certificate());
            }
            lastComplaint = "";
        } catch (IOException e) {
            String complaint = String.valueOf(e.getMessage());
            if (!complaint.equals(lastComplaint)) LOG.warn("Keeping the previous TLS certificates: {}", complaint);
            lastComplaint = complaint;
        }
        return contexts;
    }

    private List<Pem> readFiles() throws IOException {
        return List.of(Pem.read(tls.certificate()), Pem.read(tls.privateKey()), Pem.read(tls.trusted()));
    }

    private static Contexts build(List<Pem> files) throws IOException {
        List<X509Certificate> chain = files.get(0).certificates();
        PrivateKey key = files.get(1).keyOf(chain.get(0));
        List<X509Certificate> trusted = files.get(2).certificates();
        return new Contexts(
                SslContextBuilder.forServer(key, chain)
                        .sslProvider(SslProvider.JDK)
                        .trustManager(trusted)
                        .clientAuth(ClientAuth.REQUIRE)
                        .build(),
                SslContextBuilder.forClient()
                        .sslProvider(SslProvider.JDK)
                        .keyManager(key, chain)
                        .trustManager(trusted)
                        .endpointIdentificationAlgorithm("HTTPS")
                        .build());
    }
}
