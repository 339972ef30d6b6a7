package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Tls;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.CertificateBuilder.ExtendedKeyUsage;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSocketFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which certificates get through the handshake at each of a member's ports. */
class CertificateRulesTest {
    private final int clientPort = FreePorts.next();
    private final int peerPort = FreePorts.next();
    private final int adminPort = FreePorts.next();

    @TempDir
    Path dir;

    private X509Bundle root;

    @BeforeEach
    void prepare() throws Exception {
        root = save("ca", authority("ca").buildSelfSigned());
        save("member", onLoopback("member").buildIssuedBy(root));
    }

    @Test
    void eachRevocationListClosesItsOwnPortAsSoonAsItChanges() throws Exception {
        X509Bundle ann = onLoopback("ann").buildIssuedBy(root);
        X509Bundle bob = onLoopback("bob").buildIssuedBy(root);
        X509Bundle branch = authority("branch").buildIssuedBy(root);
        // Each keeps its sessions, so that the later connections resume them.
        SSLSocketFactory asAnn = as(ann);
        SSLSocketFactory asBob = as(bob);
        SSLSocketFactory ofBranch = as(onLoopback("cy").buildIssuedBy(branch));
        revoke("clients.crl", "PEM");
        revoke("peers.crl", "DER");

        try (Server server = start("client-crl-file", file("clients.crl"), "peer-crl-file", file("peers.crl"))) {
            server.ready().get(60, TimeUnit.SECONDS);
            for (SSLSocketFactory holder : List.of(asAnn, asBob, ofBranch))
                assertThat(openTo(holder)).containsExactly(clientPort, peerPort);

            revoke("clients.crl", "PEM", ann, branch);
            revoke("peers.crl", "DER", bob, branch);
            assertThat(openTo(asAnn)).containsExactly(peerPort);
            assertThat(openTo(asBob)).containsExactly(clientPort);
            assertThat(openTo(ofBranch)).isEmpty();
            assertOpensAdminPort(ann, bob);

            Files.delete(dir.resolve("clients.crl"));
            Files.writeString(dir.resolve("peers.crl"), "");
            assertThat(openTo(asAnn)).containsExactly(peerPort);
            assertThat(openTo(asBob)).containsExactly(clientPort);
        }
    }

    @Test
    void anUnusableListStopsTheStart() throws Exception {
        revoke("whole.crl", "PEM");
        String whole = Files.readString(dir.resolve("whole.crl"));
        Files.writeString(dir.resolve("cut.crl"), whole + whole.substring(0, 100));

        assertThatThrownBy(() -> start("client-crl-file", file("absent.crl")))
                .hasMessageEndingWith("absent.crl: no such file or directory");
        assertThatThrownBy(() -> start("peer-crl-file", file("ca.crt")))
                .hasMessageContaining("ca.crt holds no revocation list");
        assertThatThrownBy(() -> start("client-crl-file", file("cut.crl"))).hasMessageContaining("cut short");
    }

    @Test
    void allowedNamesShutOutAllOthersEvenThoseOfAMembersHost() throws Exception {
        try (Server server = start(
                "peer-cert-allowed-cn",
                "member,operator",
                "client-cert-allowed-hostname",
                "shop.example,till.example")) {
            server.ready().get(60, TimeUnit.SECONDS);

            X509Bundle operator = onLoopback("operator").buildIssuedBy(root);
            X509Bundle neighbour = onLoopback("neighbour").buildIssuedBy(root);
            assertThat(openTo(as(operator))).containsExactly(peerPort);
            assertThat(openTo(as(neighbour))).isEmpty();
            assertOpensAdminPort(operator, neighbour);
            assertThat(openTo(as(onLoopback("shop.example").buildIssuedBy(root))))
                    .isEmpty();
            assertThat(openTo(as(onLoopback("x").addSanDnsName("till.example").buildIssuedBy(root))))
                    .containsExactly(clientPort);
        }
        try (Server server = start("peer-cert-allowed-hostname", "ops.example", "client-cert-allowed-cn", "shop")) {
            server.ready().get(60, TimeUnit.SECONDS);

            assertThat(openTo(as(onLoopback("shop").buildIssuedBy(root)))).containsExactly(clientPort);
            assertThat(openTo(as(onLoopback("x").addSanDnsName("ops.example").buildIssuedBy(root))))
                    .containsExactly(peerPort);
        }
    }

    @Test
    void aChainMayBeOutOfOrderAndRepeatItself() throws Exception {
        X509Bundle upper = authority("upper").buildIssuedBy(root);
        X509Bundle lower = authority("lower").buildIssuedBy(upper);
        X509Bundle namesake = authority("lower").buildIssuedBy(root);
        X509Bundle member = save("member", onLoopback("member").buildIssuedBy(lower));
        StringBuilder file = new StringBuilder();
        for (X509Bundle part : List.of(root, member, namesake, upper, member, lower, upper))
            file.append(part.getCertificatePEM());
        Files.writeString(dir.resolve("member.crt"), file);

        try (Server server = start()) {
            server.ready().get(60, TimeUnit.SECONDS);
            assertThat(openTo(as(member))).containsExactly(clientPort, peerPort);
        }
    }

    @Test
    void membersMayDialWithACertificateOfItsOwn() throws Exception {
        save(
                "member",
                onLoopback("member")
                        .addExtendedKeyUsage(ExtendedKeyUsage.PKIX_KP_SERVER_AUTH)
                        .buildIssuedBy(root));
        save(
                "caller",
                onLoopback("caller")
                        .addExtendedKeyUsage(ExtendedKeyUsage.PKIX_KP_CLIENT_AUTH)
                        .buildIssuedBy(root));
        String other = "https://127.0.0.1:" + FreePorts.next();
        List<String> both = List.of(
                "initial-cluster", "default=https://127.0.0.1:" + peerPort + ",b=" + other,
                "peer-client-cert-file", file("caller.crt"),
                "peer-client-key-file", file("caller.key"));

        try (Server first = start(clientPort, both);
                Server second = start(
                        FreePorts.next(), both, "name", "b", "listen-peer-urls", other, "listen-admin-addr", "none")) {
            first.ready().get(60, TimeUnit.SECONDS);
            second.ready().get(60, TimeUnit.SECONDS);
            assertThat(first.status().get(60, TimeUnit.SECONDS).members()).hasSize(2);
        }
    }

    /** The ports that send anything after the handshake: the peer port greets by itself. */
    private List<Integer> openTo(SSLSocketFactory holder) throws IOException {
        List<Integer> open = new ArrayList<>();
        for (int port : List.of(clientPort, peerPort)) {
            try (Socket socket = holder.createSocket("127.0.0.1", port)) {
                socket.setSoTimeout(30_000);
                if (port == clientPort)
                    socket.getOutputStream().write("GET /version HTTP/1.0\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
                if (socket.getInputStream().read() >= 0) open.add(port);
            } catch (SocketTimeoutException undecided) {
                throw undecided;
            } catch (IOException refused) {
                continue;
            }
        }
        return open;
    }

    private void assertOpensAdminPort(X509Bundle accepted, X509Bundle refused) throws IOException {
        try (Client one = administer("accepted", accepted, Duration.ofSeconds(60))) {
            assertThat(one.member().join()).isEqualTo("default");
        }
        try (Client other = administer("refused", refused, Duration.ofSeconds(1))) {
            assertThatThrownBy(other.member()::join).hasCauseInstanceOf(RejectedException.class);
        }
    }

    private Client administer(String name, X509Bundle holder, Duration patience) throws IOException {
        save(name, holder);
        return Hedgerow.client("127.0.0.1:" + adminPort)
                .tls(new Tls(dir.resolve(name + ".crt"), dir.resolve(name + ".key"), dir.resolve("ca.crt")))
                .callTimeout(patience)
                .start();
    }

    private SSLSocketFactory as(X509Bundle holder) throws Exception {
        return ((JdkSslContext) SslContextBuilder.forClient()
                        .sslProvider(SslProvider.JDK)
                        .keyManager(holder.getKeyPair().getPrivate(), holder.getCertificatePath())
                        .trustManager(root.getCertificate())
                        .build())
                .context()
                .getSocketFactory();
    }

    private Server start(String... more) throws IOException {
        return start(clientPort, List.of(), more);
    }

    private Server start(int port, List<String> more, String... yetMore) throws IOException {
        List<String> settings = new ArrayList<>(List.of(
                "listen-peer-urls", "https://127.0.0.1:" + peerPort, "listen-admin-addr", "127.0.0.1:" + adminPort));
        for (String prefix : List.of("", "peer-")) {
            settings.addAll(List.of(prefix + "cert-file", file("member.crt"), prefix + "key-file", file("member.key")));
            settings.addAll(List.of(prefix + "trusted-ca-file", file("ca.crt")));
        }
        settings.addAll(more);
        settings.addAll(List.of(yetMore));
        return Solo.start(dir, "https", port, settings.toArray(String[]::new));
    }

    private void revoke(String list, String form, X509Bundle... revoked) throws IOException {
        Files.writeString(dir.resolve("index"), "");
        Files.writeString(dir.resolve("ca.conf"), "[ca]\ndefault_ca=ours\n[ours]\ndatabase=index\ndefault_md=sha256\n");
        String asAuthority = "ca -config ca.conf -cert ca.crt -keyfile ca.key ";
        for (X509Bundle certificate : revoked) {
            save("revoked", certificate);
            openssl(asAuthority + "-revoke revoked.crt");
        }
        openssl(asAuthority + "-gencrl -crldays 1 -out new.crl");
        openssl("crl -in new.crl -outform " + form + " -out " + list);
    }

    private void openssl(String arguments) {
        List<String> command = new ArrayList<>(List.of(Program.find("openssl")));
        command.addAll(List.of(arguments.split(" ")));
        Program.start(dir, command).awaitSuccess();
    }

    private static CertificateBuilder authority(String name) {
        return new CertificateBuilder().subject("CN=" + name).setIsCertificateAuthority(true);
    }

    private static CertificateBuilder onLoopback(String name) {
        return new CertificateBuilder().subject("CN=" + name).addSanIpAddress("127.0.0.1");
    }

    private X509Bundle save(String name, X509Bundle bundle) throws IOException {
        Files.writeString(dir.resolve(name + ".crt"), bundle.getCertificatePEM());
        Files.writeString(dir.resolve(name + ".key"), bundle.getPrivateKeyPEM());
        return bundle;
    }

    private String file(String name) {
        return dir.resolve(name).toString();
    }
}
