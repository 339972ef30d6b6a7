package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Keys;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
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
        X509Bundle authority = authority("ca");
        X509Bundle stranger = authority("other-ca");
        issue("server", authority);
        issue("client", authority);
        issue("stranger", stranger);
        int port = FreePorts.next();
        String url = "https://127.0.0.1:" + port;
        try (Server server = Solo.start(
                dir,
                "https",
                port,
                "cert-file",
                file("server.crt"),
                "key-file",
                file("server.key"),
                "client-cert-auth",
                "true",
                "trusted-ca-file",
                file("ca.crt"),
                "listen-peer-urls",
                "https://127.0.0.1:" + FreePorts.next(),
                "peer-cert-file",
                file("server.crt"),
                "peer-key-file",
                file("server.key"),
                "peer-trusted-ca-file",
                file("ca.crt"))) {
            server.ready().get(60, TimeUnit.SECONDS);
            Program.etcdctl(
                            dir,
                            url,
                            "--cacert=ca.crt",
                            "--cert=client.crt",
                            "--key=client.key",
                            "put",
                            "key",
                            "secret")
                    .awaitSuccess();
            assertThat(read(url, "ca", "client")).isEqualTo("secret");

            assertThatThrownBy(() -> read(url, "ca", "stranger")).isInstanceOf(IOException.class);
            assertThatThrownBy(() -> new Keys(new Gateway(List.of(url), dir.resolve("ca.crt"), null, null))
                            .get(KeyRange.ALL, 0, 0))
                    .isInstanceOf(IOException.class);
            assertThatThrownBy(() -> read(url.replace("https", "http"), "ca", "client"))
                    .isInstanceOf(IOException.class);

            trustAnExpiredClient();
            assertThatThrownBy(() -> read(url, "ca", "expired")).isInstanceOf(IOException.class);

            // A file's time need not change when its content does.
            FileTime ofCertificate = Files.getLastModifiedTime(dir.resolve("server.crt"));
            FileTime ofKey = Files.getLastModifiedTime(dir.resolve("server.key"));
            issue("server", stranger);
            Files.setLastModifiedTime(dir.resolve("server.crt"), ofCertificate);
            Files.setLastModifiedTime(dir.resolve("server.key"), ofKey);
            assertThat(read(url, "other-ca", "client")).isEqualTo("secret");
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

    private String read(String url, String authority, String client) throws IOException {
        Gateway gateway = new Gateway(
                List.of(url),
                dir.resolve(authority + ".crt"),
                dir.resolve(client + ".crt"),
                dir.resolve(client + ".key"));
        return new Keys(gateway)
                .get(KeyRange.key("key"), 0, 0)
                .getKvs(0)
                .getValue()
                .toStringUtf8();
    }

    private X509Bundle authority(String name) throws Exception {
        X509Bundle authority = new CertificateBuilder()
                .subject("CN=" + name)
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        Files.writeString(dir.resolve(name + ".crt"), authority.getCertificatePEM());
        return authority;
    }

    private void issue(String name, X509Bundle authority) throws Exception {
        X509Bundle issued = new CertificateBuilder()
                .subject("CN=" + name)
                .addSanIpAddress("127.0.0.1")
                .buildIssuedBy(authority);
        Files.writeString(dir.resolve(name + ".crt"), issued.getCertificatePEM());
        Files.writeString(dir.resolve(name + ".key"), issued.getPrivateKeyPEM());
    }

    private String file(String name) {
        return dir.resolve(name).toString();
    }
}
