package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.cli.process.Client;
import io.hedgerow.cli.process.Jar;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Mistakes made beside a running member. Each must be named, and after each that member must be as it was. */
class BadInputIT {
    private static final int CLIENT_PORT = FreePorts.next();
    private static final int PEER_PORT = FreePorts.next();
    private static final Client CLIENT = new Client(CLIENT_PORT);

    @TempDir
    static Path dir;

    private static Program member;

    @BeforeAll
    static void start() throws IOException {
        member = serve("solo", "data", CLIENT_PORT, PEER_PORT);
        member.awaitText("serves clients");
        CLIENT.put("key", "value");
    }

    @AfterEach
    void nothingWasHarmed() throws IOException {
        assertThat(CLIENT.all(false)).isEqualTo(Map.of("key", "value"));
        CLIENT.put("key", "value");
    }

    @AfterAll
    static void stop() {
        member.close();
    }

    @Test
    void anOversizedCommand() {
        assertThatThrownBy(() -> CLIENT.put("big", "x".repeat(1600 * 1024)))
                .hasMessageContaining("etcdserver: request is too large");
    }

    @Test
    void aMalformedFrameOnThePeerPort() throws IOException {
        try (Socket socket = new Socket("127.0.0.1", PEER_PORT)) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream()
                    .write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
            socket.getInputStream().readAllBytes();
            member.awaitText(":" + socket.getLocalPort());
            assertThat(member.errors().lines())
                    .anyMatch(line -> line.contains(":" + socket.getLocalPort()) && line.contains("frame"));
        }
    }

    @Test
    void aClientPortInUse() {
        assertFails(serve("other", "unmade", CLIENT_PORT, FreePorts.next()), 1, ":" + CLIENT_PORT, "in use");
        assertThat(dir.resolve("unmade")).doesNotExist();
    }

    @Test
    void aPeerPortInUse() {
        assertFails(serve("other", "other", FreePorts.next(), PEER_PORT), 1, ":" + PEER_PORT, "in use");
    }

    @Test
    void aLockedDataDirectory() {
        assertFails(serve("solo", "data", FreePorts.next(), FreePorts.next()), 1, "data", "in use");
    }

    @Test
    void anotherProgramsDataDirectory() throws IOException {
        Path foreign = Files.createDirectories(dir.resolve("foreign"));
        Files.writeString(foreign.resolve("thesis.txt"), "precious");
        assertFails(serve("other", "foreign", FreePorts.next(), FreePorts.next()), 1, "foreign", "thesis.txt");
        assertThat(foreign.toFile().list()).containsExactly("thesis.txt");
    }

    @Test
    void anotherMembersDataDirectory() {
        try (Program owner = serve("owner", "owned", FreePorts.next(), FreePorts.next())) {
            owner.awaitText("serves clients");
        }
        assertFails(serve("intruder", "owned", FreePorts.next(), FreePorts.next()), 1, "'owner'", "'intruder'");
    }

    @Test
    void aDataDirectoryThatIsALinkToNothing() throws IOException {
        Files.createSymbolicLink(dir.resolve("link"), dir.resolve("unmounted"));

        assertFails(serve("other", "link", FreePorts.next(), FreePorts.next()), 1, "a link to", "unmounted");
    }

    @Test
    void aWrongFlag() {
        assertFails(
                serve("other", "unmade", FreePorts.next(), FreePorts.next(), "--data-dri", "x"),
                2,
                "--data-dri",
                "--data-dir");
        assertFails(
                serve("other", "unmade", FreePorts.next(), FreePorts.next(), "--protocol", "zab"),
                2,
                "--protocol",
                "zab",
                "quepaxa");
        assertThat(dir.resolve("unmade")).doesNotExist();
    }

    @Test
    void aServerThatIsNotThere() {
        String nobody = "127.0.0.1:" + FreePorts.next();
        assertFails(Jar.start(dir, "get", "--endpoints", nobody, "key"), 1, "cannot reach", nobody);
    }

    private static Program serve(String name, String dataDir, int clientPort, int peerPort, String... more) {
        Stream<String> usual = Stream.of(
                "serve",
                "--name",
                name,
                "--data-dir",
                dataDir,
                "--listen-client-urls",
                "http://127.0.0.1:" + clientPort,
                "--listen-peer-urls",
                "http://127.0.0.1:" + peerPort);
        return Jar.start(dir, Stream.concat(usual, Stream.of(more)).toArray(String[]::new));
    }

    private static void assertFails(Program program, int exitCode, String... cause) {
        assertThat(program.awaitExit()).as("%s", program).isEqualTo(exitCode);
        assertThat(program.errors()).contains(cause).doesNotContain("\tat ");
    }
}
