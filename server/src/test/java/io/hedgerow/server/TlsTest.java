package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Keys;
import io.hedgerow.testing.FreePorts;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {
    @TempDir
    Path dir;

    @Test
    void admitsOnlyTrustedClientsOnBothProtocolsAndPicksUpANewCertificate() throws Exception {
        TlsFiles tls = new TlsFiles(dir);
        X509Bundle authority = tls.authority("ca");
        X509Bundle stranger = tls.authority("other-ca");
        tls.issue("server", "CN=server", authority);
        tls.issue("client", "CN=client", authority);
        tls.issue("stranger", "CN=stranger", stranger);
        int port = FreePorts.next();
        String url = "https://127.0.0.1:" + port;
        try (Server server = tls.startServer(
                port,
                "client-cert-auth",
                "true",
                "listen-peer-urls",
                "https://127.0.0.1:" + FreePorts.next(),
                "peer-cert-file",
                tls.path("server.crt"),
                "peer-key-file",
                tls.path("server.key"),
                "peer-trusted-ca-file",
                tls.path("ca.crt"))) {
            server.ready().get(60, TimeUnit.SECONDS);
            tls.etcdctl(url, "client", "put", "key", "secret").awaitSuccess();
            assertThat(tls.read(url, "ca", "client", "key")).isEqualTo("secret");

            assertThatThrownBy(() -> tls.read(url, "ca", "stranger", "key")).isInstanceOf(IOException.class);
            assertThatThrownBy(() -> new Keys(new Gateway(List.of(url), dir.resolve("ca.crt"), null, null))
                            .get(KeyRange.ALL, 0, 0))
                    .isInstanceOf(IOException.class);
            assertThatThrownBy(() -> tls.read(url.replace("https", "http"), "ca", "client", "key"))
                    .isInstanceOf(IOException.class);

            trustAnExpiredClient();
            assertThatThrownBy(() -> tls.read(url, "ca", "expired", "key")).isInstanceOf(IOException.class);

            // A file's time need not change when its content does.
            FileTime ofCertificate = Files.getLastModifiedTime(dir.resolve("server.crt"));
            FileTime ofKey = Files.getLastModifiedTime(dir.resolve("server.key"));
            tls.issue("server", "CN=server", stranger);
            Files.setLastModifiedTime(dir.resolve("server.crt"), ofCertificate);
            Files.setLastModifiedTime(dir.resolve("server.key"), ofKey);
            assertThat(tls.read(url, "other-ca", "client", "key")).isEqualTo("secret");
        }
    }

    private void trustAnExpiredClient() throws Exception {
        X509Bundle expired = new CertificateBuilder()
                .subject("CN=expired")
                .notBefore(Instant.parse("2020-01-01T00:00:00Z"))
                .notAfter(Instant.parse("2021-01-01T00:00:00Z"))
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        Files.writeString(dir.resolve("expired.crt"), expired.getCertificatePEM());
        Files.writeString(dir.resolve("expired.key"), expired.getPrivateKeyPEM());
        Files.writeString(dir.resolve("ca.crt"), expired.getCertificatePEM(), StandardOpenOption.APPEND);
    }
}
