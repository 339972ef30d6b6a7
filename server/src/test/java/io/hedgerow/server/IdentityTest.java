package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.auth.AccountChange;
import io.hedgerow.kv.auth.Permission;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.auth.Passwords;
import io.hedgerow.server.auth.Tokens;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Keys;
import io.hedgerow.server.proto.AuthenticateRequest;
import io.hedgerow.server.proto.AuthenticateResponse;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways to be a user beside a simple token in a call: a certificate, a JWT, and the status page's form. */
class IdentityTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCertificateNamesAUserOnlyWithClientCertAuthAndATokenComesFirst(boolean clientCertAuth) throws Exception {
        X509Bundle authority = new CertificateBuilder()
                .subject("CN=ca")
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        Files.writeString(dir.resolve("ca.crt"), authority.getCertificatePEM());
        issue("server", "CN=server", authority);
        issue("ann", "CN=ann,O=app", authority);
        issue("impostor", "CN=Ann,O=x\\,CN=root", authority);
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
                "trusted-ca-file",
                file("ca.crt"),
                "client-cert-auth",
                Boolean.toString(clientCertAuth),
                "auth-token",
                "jwt,sign-method=ES256,ttl=1h,pub-key=" + file("server.crt") + ",priv-key=" + file("server.key"))) {
            enableAuth(server);

            assertThat(etcdctl(url, "--user=root:pw", "put", "secret", "v").awaitSuccess())
                    .contains("OK");
            if (!clientCertAuth) {
                assertThatThrownBy(() -> read(url, "ann", "ann/k")).hasMessageContaining("user name is empty");
                return;
            }
            etcdctl(url, "put", "ann/k", "mine").awaitSuccess();
            assertThat(read(url, "ann", "ann/k")).isEqualTo("mine");
            assertThatThrownBy(() -> read(url, "ann", "secret")).hasMessageContaining("permission denied");
            assertThatThrownBy(() -> read(url, "impostor", "ann/k")).hasMessageContaining("permission denied");
        }
    }

    @Test
    void theStatusReportNeedsAUserAndTheProbesDoNot() throws Exception {
        try (Solo solo = new Solo(dir)) {
            enableAuth(solo.server);
            AuthenticateRequest ann = AuthenticateRequest.newBuilder()
                    .setName("ann")
                    .setPassword("pw")
                    .build();
            String token = solo.grpc
                    .call("etcdserverpb.Auth/Authenticate", ann, AuthenticateResponse.getDefaultInstance())
                    .getToken();
            HttpRequest.Builder report = HttpRequest.newBuilder(URI.create(solo.url() + "/status.json"));

            assertThat(Solo.send(report)).startsWith("401").doesNotContain("members");
            assertThat(Solo.send(report.setHeader("Authorization", "x" + token)))
                    .startsWith("401");
            assertThat(Solo.send(report.setHeader("Authorization", token)))
                    .startsWith("200")
                    .contains("members");
            for (String page : List.of("/", "/health", "/readyz", "/livez", "/version", "/metrics"))
                assertThat(solo.get(page)).as(page).startsWith("200");
        }
    }

    @Test
    @Tag("thorough")
    void theStatusPageAsksForAPassword() throws Exception {
        try (Solo solo = new Solo(dir);
                Browser browser = new Browser(dir)) {
            enableAuth(solo.server);
            browser.open(solo.url());
            browser.awaitText("#trouble", "sign in");
            browser.type("#user", "ann");
            browser.click("#sign-in button");
            browser.awaitText("#sign-in-trouble", "authentication failed");
            Screens.check(browser, "sign-in");
            browser.type("#password", "pw");
            browser.click("#sign-in button");
            browser.awaitText("#members", "leader");
            Screens.check(browser, "serve");
            assertThat(browser.evaluate("document.getElementById('sign-in').hidden"))
                    .isEqualTo("true");
        }
    }

    private static void enableAuth(Server server) throws Exception {
        server.ready().get(60, TimeUnit.SECONDS);
        KeyValueStore store = server.store().get();
        for (AccountChange change : List.of(
                AccountChange.addUser("root", new Passwords(4).hash("pw").get()),
                AccountChange.addUser("ann", new Passwords(4).hash("pw").get()),
                AccountChange.addRole("app"),
                AccountChange.grantPermission(
                        "app", Permission.on(Permission.Type.READ_WRITE, KeyRange.prefix("ann/"))),
                AccountChange.grantRole("ann", "app"),
                AccountChange.grantRole("root", "root"),
                AccountChange.enable(Tokens.newSecret()))) store.change(change).get();
    }

    private Program etcdctl(String url, String... command) {
        List<String> arguments = new ArrayList<>(List.of("--cacert=ca.crt", "--cert=ann.crt", "--key=ann.key"));
        arguments.addAll(List.of(command));
        return Program.etcdctl(dir, url, arguments.toArray(String[]::new));
    }

    private String read(String url, String client, String key) throws Exception {
        Gateway gateway = new Gateway(
                List.of(url), dir.resolve("ca.crt"), dir.resolve(client + ".crt"), dir.resolve(client + ".key"));
        return new Keys(gateway)
                .get(KeyRange.key(key), 0, 0)
                .getKvs(0)
                .getValue()
                .toStringUtf8();
    }

    private void issue(String name, String subject, X509Bundle authority) throws Exception {
        X509Bundle issued = new CertificateBuilder()
                .subject(subject)
                .addSanIpAddress("127.0.0.1")
                .buildIssuedBy(authority);
        Files.writeString(dir.resolve(name + ".crt"), issued.getCertificatePEM());
        Files.writeString(dir.resolve(name + ".key"), issued.getPrivateKeyPEM());
    }

    private String file(String name) {
        return dir.resolve(name).toString();
    }
}
