package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.auth.AccountChange;
import io.hedgerow.kv.auth.Permission;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.auth.Passwords;
import io.hedgerow.server.auth.Tokens;
import io.hedgerow.server.proto.AuthenticateRequest;
import io.hedgerow.server.proto.AuthenticateResponse;
import io.hedgerow.testing.FreePorts;
import io.netty.pkitesting.X509Bundle;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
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
        TlsFiles tls = new TlsFiles(dir);
        X509Bundle authority = tls.authority("ca");
        tls.issue("server", "CN=server", authority);
        tls.issue("ann", "CN=ann,O=app", authority);
        tls.issue("impostor", "CN=Ann,O=x\\,CN=root", authority);
        int port = FreePorts.next();
        String url = "https://127.0.0.1:" + port;
        try (Server server = tls.startServer(
                port,
                "client-cert-auth",
                Boolean.toString(clientCertAuth),
                "auth-token",
                "jwt,sign-method=ES256,ttl=1h,pub-key=" + tls.path("server.crt")
                        + ",priv-key=" + tls.path("server.key"))) {
            enableAuth(server);

            assertThat(tls.etcdctl(url, "ann", "--user=root:pw", "put", "secret", "v").awaitSuccess())
                    .contains("OK");
            if (!clientCertAuth) {
                assertThatThrownBy(() -> tls.read(url, "ca", "ann", "ann/k")).hasMessageContaining("user name is empty");
                return;
            }
            tls.etcdctl(url, "ann", "put", "ann/k", "mine").awaitSuccess();
            assertThat(tls.read(url, "ca", "ann", "ann/k")).isEqualTo("mine");
            assertThatThrownBy(() -> tls.read(url, "ca", "ann", "secret")).hasMessageContaining("permission denied");
            assertThatThrownBy(() -> tls.read(url, "ca", "impostor", "ann/k")).hasMessageContaining("permission denied");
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
}
