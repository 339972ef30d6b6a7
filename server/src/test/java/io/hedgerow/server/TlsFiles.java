package io.hedgerow.server;

import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Keys;
import io.hedgerow.testing.Program;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Certificates and keys in one directory, as NAME.crt and NAME.key, and the server and clients that use them. */
record TlsFiles(Path dir) {
    X509Bundle authority(String name) throws Exception {
        X509Bundle authority = new CertificateBuilder()
                .subject("CN=" + name)
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        Files.writeString(dir.resolve(name + ".crt"), authority.getCertificatePEM());
        return authority;
    }

    void issue(String name, String subject, X509Bundle authority) throws Exception {
        X509Bundle issued = new CertificateBuilder()
                .subject(subject)
                .addSanIpAddress("127.0.0.1")
                .buildIssuedBy(authority);
        Files.writeString(dir.resolve(name + ".crt"), issued.getCertificatePEM());
        Files.writeString(dir.resolve(name + ".key"), issued.getPrivateKeyPEM());
    }

    String path(String file) {
        return dir.resolve(file).toString();
    }

    /** Starts a cluster of one that shows the certificate "server" and trusts the authority "ca". */
    Server startServer(int port, String... moreSettings) throws IOException {
        List<String> settings = new ArrayList<>(List.of(
                "cert-file", path("server.crt"), "key-file", path("server.key"), "trusted-ca-file", path("ca.crt")));
        settings.addAll(List.of(moreSettings));
        return Solo.start(dir, "https", port, settings.toArray(String[]::new));
    }

    Program etcdctl(String url, String client, String... command) {
        List<String> arguments =
                new ArrayList<>(List.of("--cacert=ca.crt", "--cert=" + client + ".crt", "--key=" + client + ".key"));
        arguments.addAll(List.of(command));
        return Program.etcdctl(dir, url, arguments.toArray(String[]::new));
    }

    /** Reads a key's value through the gateway. */
    String read(String url, String authority, String client, String key) throws IOException {
        Gateway gateway = new Gateway(
                List.of(url),
                dir.resolve(authority + ".crt"),
                dir.resolve(client + ".crt"),
                dir.resolve(client + ".key"));
        return new Keys(gateway)
                .get(KeyRange.key(key), 0, 0)
                .getKvs(0)
                .getValue()
                .toStringUtf8();
    }
}
