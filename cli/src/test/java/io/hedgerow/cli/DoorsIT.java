package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.hedgerow.cli.process.Client;
import io.hedgerow.cli.process.Jar;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who can get at a real member's data, through its files and through its ports. */
class DoorsIT {
    private static final int ANOTHER_USER = 65_534;
    private static final String SERVING = "serves clients";
    private static final String MISMATCH = "names no listed member's host";

    @TempDir
    Path dir;

    private final int clientPort = FreePorts.next();
    private final Map<String, Integer> clientPorts = Map.of("a", clientPort, "b", FreePorts.next());
    private final String peerAddress = "127.0.0.1:" + FreePorts.next();
    private final String adminAddress = "127.0.0.1:" + FreePorts.next();

    @Test
    void dataAndBackupsArePrivateWhateverTheUmask() throws IOException {
        try (Program member = Program.start(dir, withoutUmask(serve("http", "http")))) {
            member.awaitText(SERVING);
            new Client(clientPort).put("key", "secret");
            Program.start(dir, withoutUmask(hedgerow("admin", "backup", "saved", "--endpoints=" + adminAddress)))
                    .awaitSuccess();
        }

        assertThat(modeOf(dir.resolve("saved"))).isEqualTo("rw-------");
        assertThat(modeOf(dir.resolve("data"))).isEqualTo("rwx------");
        assertDataIsPrivate();
    }

    @Test
    void inAnotherUsersDirectoryTheFilesArePrivateAndTheMemberStarts() throws IOException {
        assumeTrue(Files.getAttribute(dir, "unix:uid").equals(0), "only root can give a directory to another user");
        Path volume = Files.createDirectory(dir.resolve("data"));
        Files.setPosixFilePermissions(
                Files.createFile(volume.resolve("lock")), PosixFilePermissions.fromString("rw-rw-r--"));
        Files.setPosixFilePermissions(volume, PosixFilePermissions.fromString("rwxrwxr-x"));
        Files.setAttribute(volume, "unix:uid", ANOTHER_USER);
        // Without this capability root can write there but, like a pod's user, cannot change the directory's mode.
        List<String> command =
                new ArrayList<>(List.of(Program.find("setpriv"), "--bounding-set=-fowner", "--inh-caps=-fowner"));
        command.addAll(serve("http", "http"));

        try (Program member = Program.start(dir, command)) {
            member.awaitText(SERVING);
            new Client(clientPort).put("key", "secret");
            assertThat(member.errors()).doesNotContain("Other users");
        }

        assertThat(modeOf(volume)).isEqualTo("rwxrwxr-x");
        assertDataIsPrivate();
    }

    @Test
    void withOneAuthorityAClientsCertificateOpensOnlyTheClientPort() {
        makeCertificates();
        List<String> command = serve("https", "https");
        command.addAll(List.of("--peer-cert-file=member.crt", "--peer-key-file=member.key"));
        command.add("--peer-trusted-ca-file=ca.crt");
        try (Program member = Program.start(dir, command)) {
            member.awaitText(SERVING);

            as("shop", "put", "key", "value", "--endpoints=127.0.0.1:" + clientPort)
                    .awaitSuccess();
            assertRefusedAtAdminPort(member, "shop", MISMATCH);
            assertThat(status("member")).contains("CN=shop", MISMATCH);
        }
    }

    @Test
    void withOneAuthorityAClientsCertificateTakesNoMembersSeat() {
        makeCertificates();
        String seat = "127.0.0.1:" + FreePorts.next();
        String founders = "a=https://" + peerAddress + ",b=https://" + seat;
        try (Program member = founder("a", peerAddress, "member", founders)) {
            try (Program rightful = founder("b", seat, "member", founders)) {
                rightful.awaitText(SERVING);
                member.awaitText(SERVING);
            }
            // Nobody can dial it with this certificate, but it dials the other.
            try (Program impostor = founder("b", seat, "shop", founders)) {
                Client client = new Client(clientPorts.get("b"), Duration.ofSeconds(2));
                await().atMost(ServeCluster.PATIENCE)
                        .until(() -> member.errors().contains(MISMATCH) || writes(client));
                assertThat(writes(client))
                        .as("a write through the holder of a client's certificate")
                        .isFalse();
                assertThat(impostor.isAlive()).as("%s", impostor).isTrue();
            }
        }
    }

    @Test
    void whenOnlyClientsNeedCertificatesTheAdminPortNeedsAnAllowedOne() {
        makeCertificates();
        List<String> command = serve("http", "https");
        command.add("--peer-cert-allowed-cn=operator");
        try (Program member = Program.start(dir, command)) {
            member.awaitText(SERVING);

            Program plain = Jar.start(dir, "admin", "members", "--timeout=2", "--endpoints=http://" + adminAddress);
            assertThat(plain.awaitExit()).as("%s", plain).isEqualTo(1);
            member.awaitText("does not use TLS");
            assertRefusedAtAdminPort(member, "shop", "has no allowed name");
            assertThat(status("operator")).contains("solo");
        }
    }

    private void assertRefusedAtAdminPort(Program member, String holder, String cause) {
        Program refused = as(holder, "admin", "backup", "stolen", "--timeout=3", "--endpoints=" + adminAddress);
        assertThat(refused.awaitExit()).as("%s", refused).isEqualTo(1);
        assertThat(dir.resolve("stolen")).doesNotExist();
        member.awaitText(cause);
    }

    private String status(String holder) {
        return as(holder, "status", "--endpoints=" + adminAddress).awaitSuccess();
    }

    private Program as(String holder, String... arguments) {
        Stream<String> files = Stream.of("--cacert=ca.crt", "--cert=" + holder + ".crt", "--key=" + holder + ".key");
        return Jar.start(dir, Stream.concat(Stream.of(arguments), files).toArray(String[]::new));
    }

    private Program founder(String name, String address, String holder, String founders) {
        return Jar.start(
                dir,
                "serve",
                "--name=" + name,
                "--data-dir=" + name,
                "--initial-cluster=" + founders,
                "--listen-peer-urls=https://" + address,
                "--listen-client-urls=http://127.0.0.1:" + clientPorts.get(name),
                "--listen-admin-addr=none",
                "--peer-cert-file=" + holder + ".crt",
                "--peer-key-file=" + holder + ".key",
                "--peer-trusted-ca-file=ca.crt");
    }

    private static boolean writes(Client client) {
        try {
            client.put("key", "value");
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    private List<String> serve(String peerScheme, String clientScheme) {
        List<String> command = hedgerow(
                "serve",
                "--name=solo",
                "--data-dir=data",
                "--listen-peer-urls=" + peerScheme + "://" + peerAddress,
                "--listen-client-urls=" + clientScheme + "://127.0.0.1:" + clientPort,
                "--listen-admin-addr=" + adminAddress);
        if (clientScheme.equals("https"))
            command.addAll(List.of("--cert-file=member.crt", "--key-file=member.key", "--trusted-ca-file=ca.crt"));
        return command;
    }

    private static List<String> hedgerow(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Xmx512m",
                "-jar",
                Path.of("target", "hedgerow.jar").toAbsolutePath().toString()));
        command.addAll(List.of(arguments));
        return command;
    }

    private static List<String> withoutUmask(List<String> command) {
        return Stream.concat(Stream.of("sh", "-c", "umask 000; exec \"$@\"", "sh"), command.stream())
                .toList();
    }

    private void makeCertificates() {
        openssl("ca", "");
        String signed = " -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
        openssl("member", signed + " -addext subjectAltName=IP:127.0.0.1");
        openssl("shop", signed);
        openssl("operator", signed);
    }

    private void openssl(String name, String more) {
        String arguments = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=" + name
                + " -keyout " + name + ".key -out " + name + ".crt" + more;
        Program.start(
                        dir,
                        Stream.concat(Stream.of(Program.find("openssl")), Stream.of(arguments.split(" ")))
                                .toList())
                .awaitSuccess();
    }

    private void assertDataIsPrivate() throws IOException {
        try (Stream<Path> files = Files.list(dir.resolve("data"))) {
            assertThat(files)
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(modeOf(file))
                            .as("%s", file)
                            .isEqualTo(Files.isDirectory(file) ? "rwx------" : "rw-------"));
        }
    }

    private static String modeOf(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
