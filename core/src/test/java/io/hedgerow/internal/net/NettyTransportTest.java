package io.hedgerow.internal.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.hedgerow.api.Tls;
import io.hedgerow.spi.Transport;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.CertificateBuilder.Algorithm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to sockets and TLS. The contract that all transports share is tested with the simulator's kit. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NettyTransportTest {
    private static final String ECHOED = "echoed";

    @TempDir
    Path directory;

    private final List<NettyTransport> transports = new ArrayList<>();
    private NettyLoop loop = new NettyLoop("net");

    @AfterEach
    void closeLeavesNoThread() {
        transports.forEach(NettyTransport::close);
        loop.close();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(each -> each.getName().startsWith("hedgerow-net"));
    }

    private NettyTransport transport(Tls tls) throws IOException {
        transports.add(new NettyTransport(loop, tls));
        return transports.get(transports.size() - 1);
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private static Transport.Receiver receiver(Runnable onBytes, Consumer<String> onClosed) {
        return new Transport.Receiver() {
            @Override
            public void received(ByteBuffer bytes) {
                onBytes.run();
            }

            @Override
            public void closed(String reason) {
                onClosed.accept(reason);
            }
        };
    }

    private String serve(Tls tls, String address) throws IOException {
        transport(tls).listen(address, stream -> receiver(() -> stream.send(new byte[1], 0, 1), reason -> {}));
        return address;
    }

    private String serve(Tls tls) throws IOException {
        return serve(tls, "localhost:" + freePort());
    }

    /** Returns {@link #ECHOED}, or why not. */
    private String call(Transport transport, String address) {
        CompletableFuture<String> outcome = new CompletableFuture<>();
        loop.execute(() -> transport.connect(
                address,
                stream -> {
                    stream.send(new byte[16], 0, 16);
                    return receiver(() -> outcome.complete(ECHOED), outcome::complete);
                },
                failure -> outcome.complete(failure.getMessage())));
        return outcome.join();
    }

    @Test
    void nioWorksAndFreesItsPortAtOnce() throws IOException {
        loop.close();
        loop = new NettyLoop("net", Sockets.NIO);
        String address = serve(null);
        assertThat(call(transport(null), address)).isEqualTo(ECHOED);
        transports.get(0).close();
        assertThat(call(transport(null), serve(null, address))).isEqualTo(ECHOED);
    }

    @Test
    void anInterruptedThreadStillWaitsForThePortToBeFree() throws IOException {
        int port = freePort();
        serve(null, "127.0.0.1:" + port);
        Thread closer = Thread.currentThread();
        AtomicBoolean checked = new AtomicBoolean();
        loop.execute(() -> {
            while (closer.getState() != Thread.State.TIMED_WAITING && !checked.get()) Thread.onSpinWait();
        });
        closer.interrupt();
        transports.get(0).close();
        try {
            assertThat(Thread.interrupted()).isTrue();
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
        } finally {
            checked.set(true);
        }
    }

    @Test
    void aPortInUseIsNamed() throws IOException {
        String address = serve(null);
        assertThatIOException().isThrownBy(() -> serve(null, address)).withMessageContainingAll(address, "in use");
    }

    @ParameterizedTest
    @CsvSource({"localhost, host:port", "http://localhost:1, no scheme", "localhost:70000, 65535", "::1:80, [::1]"})
    void aBadAddressIsExplained(String address, String cause) throws IOException {
        assertThatIOException().isThrownBy(() -> serve(null, address)).withMessageContainingAll(address, cause);
        assertThat(call(transport(null), address)).contains(address, cause);
    }

    @Test
    void addressesAsUsersWriteThem() throws IOException {
        assertThat(Address.parse(" [::1]:80 ")).isEqualTo(new Address("::1", 80));
        assertThat(Address.parse("my_app-1:80")).isEqualTo(new Address("my_app-1", 80));
    }

    @Test
    void bothEndsMustBeTrustedAndTheHostMustMatch() throws Exception {
        TestAuthority ours = new TestAuthority("ours");
        Tls server = ours.write(directory.resolve("server"), "localhost");
        Tls client = ours.write(directory.resolve("client"), "client");
        Tls stranger = new TestAuthority("theirs").write(directory.resolve("stranger"), "localhost");
        Tls trustingStranger = new Tls(stranger.certificate(), stranger.privateKey(), client.trusted());
        String address = serve(server);

        assertThat(call(transport(client), address)).isEqualTo(ECHOED);
        assertThat(call(transport(trustingStranger), address)).isNotEqualTo(ECHOED);
        assertThat(call(transport(null), address)).isNotEqualTo(ECHOED);
        assertThat(call(transport(client), serve(trustingStranger))).contains("TLS failed");
        assertThat(call(transport(client), serve(client))).contains("TLS failed", "localhost");
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, other, , 127.0.0.1, true",
        "127.0.0.1, 127.0.0.1, localhost, , false",
        "localhost, other, , 127.0.0.1, false",
        "localhost, localhost, other, , false",
        "localhost, localhost, , , true"
    })
    void theHostMustBeNamedAsItWasDialled(String host, String commonName, String name, String number, boolean accepted)
            throws Exception {
        TestAuthority authority = new TestAuthority("ours");
        CertificateBuilder request = new CertificateBuilder().subject("CN=" + commonName);
        if (name != null) request.addSanDnsName(name);
        if (number != null) request.addSanIpAddress(number);
        String address = serve(authority.write(directory, authority.issue(request)), host + ":" + freePort());
        assertThat(call(transport(authority.write(directory.resolve("client"), "client")), address))
                .contains(accepted ? ECHOED : "TLS failed");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anExpiredCertificateIsRefusedByBothEnds(boolean listedAsTrusted) throws Exception {
        TestAuthority authority = new TestAuthority("ours");
        Tls good = authority.write(directory.resolve("good"), "localhost");
        Tls expired = authority.write(
                directory.resolve("expired"),
                authority.issue(new CertificateBuilder()
                        .subject("CN=expired")
                        .addSanDnsName("localhost")
                        .notBefore(Instant.parse("2020-01-01T00:00:00Z"))
                        .notAfter(Instant.parse("2021-01-01T00:00:00Z"))));
        if (listedAsTrusted) {
            Files.writeString(good.trusted(), Files.readString(expired.certificate()), StandardOpenOption.APPEND);
        }
        assertThat(call(transport(good), serve(expired))).contains("TLS failed");
        assertThat(call(transport(expired), serve(good))).isNotEqualTo(ECHOED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aSessionOfOnePortDoesNotOpenAnotherThatTrustsOthers(String version) throws Exception {
        TestAuthority ofClients = new TestAuthority("clients");
        int clientPort = freePort();
        serve(ofClients.write(directory.resolve("clients"), "localhost"), "127.0.0.1:" + clientPort);
        int peerPort = freePort();
        serve(new TestAuthority("peers").write(directory.resolve("peers"), "localhost"), "127.0.0.1:" + peerPort);
        Certificates client = new Certificates(ofClients.write(directory.resolve("client"), "client"));
        SSLSocketFactory sockets =
                ((JdkSslContext) client.current().dialing()).context().getSocketFactory();

        assertThat(echoesInOneSession(sockets, version, clientPort)).isTrue();
        assertThat(echoesInOneSession(sockets, version, peerPort)).isFalse();
    }

    /** The JDK offers a session again to whatever goes by the same host and port. */
    private static boolean echoesInOneSession(SSLSocketFactory sockets, String version, int port) {
        try (Socket plain = new Socket("127.0.0.1", port);
                SSLSocket secure = (SSLSocket) sockets.createSocket(plain, "localhost", 1, true)) {
            secure.setEnabledProtocols(new String[] {version});
            secure.getOutputStream().write(1);
            return secure.getInputStream().read() == 0;
        } catch (IOException refused) {
            return false;
        }
    }

    @Test
    void renewedFilesTakeEffectAndHalfRenewedOnesDoNot() throws Exception {
        TestAuthority old = new TestAuthority("old");
        TestAuthority renewed = new TestAuthority("renewed");
        Tls server = old.write(directory.resolve("server"), "localhost");
        String address = serve(server);
        Transport client = transport(old.write(directory.resolve("client"), "client"));

        Files.writeString(
                server.certificate(), old.issue(Algorithm.ecp256, "localhost").getCertificatePEM());
        assertThat(call(client, address)).isEqualTo(ECHOED);
        renewed.write(directory.resolve("server"), "localhost");
        assertThat(call(client, address)).contains("TLS failed");
        renewed.write(directory.resolve("client"), "client");
        assertThat(call(client, address)).isEqualTo(ECHOED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"RSA", "EC"})
    void keysInOpenSslsOlderFormsAreRead(String kind) throws Exception {
        TestAuthority authority = new TestAuthority("ours");
        var identity = authority.issue(kind.equals("RSA") ? Algorithm.rsa2048 : Algorithm.ecp256, "localhost");
        Tls tls = authority.write(directory, identity);
        byte[] pkcs8 = identity.getKeyPair().getPrivate().getEncoded();
        byte[] bare = Arrays.copyOfRange(pkcs8, kind.equals("RSA") ? 26 : 28, pkcs8.length);
        String body = Base64.getMimeEncoder().encodeToString(bare);
        Files.writeString(
                tls.privateKey(),
                "\uFEFF-----BEGIN %s PRIVATE KEY-----\r\n%s\r\n-----END %1$s PRIVATE KEY-----".formatted(kind, body));
        assertThat(call(transport(tls), serve(tls))).isEqualTo(ECHOED);
    }

    @Test
    void unusableFilesAreNamed() throws Exception {
        TestAuthority authority = new TestAuthority("ours");
        Tls good = authority.write(directory.resolve("a"), "a");
        Path otherKey = authority.write(directory.resolve("b"), "b").privateKey();
        Path encrypted = Files.writeString(directory.resolve("enc.pem"), "-----BEGIN ENCRYPTED PRIVATE KEY-----");
        Map.of(
                        otherKey,
                        "is not that of CN=a",
                        encrypted,
                        "encrypted",
                        good.trusted(),
                        "no private key",
                        directory.resolve("absent"),
                        "cannot read")
                .forEach((key, cause) -> assertThatIOException()
                        .isThrownBy(() -> transport(new Tls(good.certificate(), key, good.trusted())))
                        .withMessageContainingAll(key.toString(), cause));
    }
}
