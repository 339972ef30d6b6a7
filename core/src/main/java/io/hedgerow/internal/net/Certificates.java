package io.hedgerow.internal.net;

import io.hedgerow.api.Tls;
import io.hedgerow.tls.Credentials;
import io.hedgerow.tls.Pem;
import io.hedgerow.tls.PemFiles;
import io.hedgerow.tls.Revocations;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;

/** The TLS settings that the PEM files now describe. It reads files, so it is never used on the loop. */
final class Certificates {
    record Contexts(SslContext accepting, SslContext dialing) {}

    private final PemFiles<Contexts> files;
    private final Supplier<Revocations> revocations;

    Certificates(Tls tls) throws IOException {
        files = new PemFiles<>(
                List.of(
                        tls.certificate(),
                        tls.privateKey(),
                        tls.trusted(),
                        tls.diallingCertificate(),
                        tls.diallingKey()),
                Certificates::build);
        revocations = Revocations.in(tls.revoked());
    }

    Contexts current() {
        return files.current();
    }

    Handshakes handshakes(AllowedNames allowed) {
        Contexts now = current();
        return new Handshakes(now.accepting(), now.dialing(), revocations.get(), allowed);
    }

    private static Contexts build(List<Pem> files) throws IOException {
        Credentials accepting = Credentials.of(files.get(0), files.get(1));
        List<X509Certificate> trusted = files.get(2).certificates();
        Credentials dialling = files.subList(0, 2).equals(files.subList(3, 5))
                ? accepting
                : Credentials.of(files.get(3), files.get(4));
        return new Contexts(
                SslContextBuilder.forServer(accepting.key(), accepting.chain())
                        .sslProvider(SslProvider.JDK)
                        .trustManager(trusted)
                        .clientAuth(ClientAuth.REQUIRE)
                        .build(),
                SslContextBuilder.forClient()
                        .sslProvider(SslProvider.JDK)
                        .keyManager(dialling.key(), dialling.chain())
                        .trustManager(trusted)
                        .endpointIdentificationAlgorithm("HTTPS")
                        .build());
    }
}
