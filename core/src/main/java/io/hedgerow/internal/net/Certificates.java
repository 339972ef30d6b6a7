package io.hedgerow.internal.net;

import io.hedgerow.api.Tls;
import io.hedgerow.tls.Pem;
import io.hedgerow.tls.PemFiles;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;

/** The TLS settings that the PEM files now describe. It reads files, so it is never used on the loop. */
final class Certificates {
    record Contexts(SslContext accepting, SslContext dialing) {}

    private final PemFiles<Contexts> files;

    Certificates(Tls tls) throws IOException {
        files = new PemFiles<>(List.of(tls.certificate(), tls.privateKey(), tls.trusted()), Certificates::build);
    }

    Contexts current() {
        return files.current();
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
