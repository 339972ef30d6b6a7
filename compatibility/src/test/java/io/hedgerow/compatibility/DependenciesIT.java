package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs {@link Embedder} on the jars that Maven chose for each of the projects in {@code src/it/applications}. */
@Tag("thorough")
class DependenciesIT {
    private static final Path APPLICATIONS = Path.of("target/resolved/applications");
    private static final Path PROGRAM = Path.of("target/test-classes").toAbsolutePath();
    private static final String MIXED_JARS = "Netty's jars are from different releases";
    /** The core brings epoll's native library for this platform only. */
    private static final String BEST_SOCKETS = System.getProperty("os.name").equals("Linux")
                    && System.getProperty("os.arch").equals("amd64")
            ? "epoll"
            : "NIO";

    @TempDir
    static Path certificates;

    @TempDir
    Path directory;

    @BeforeAll
    static void issueCertificates() throws Exception {
        X509Bundle authority = new CertificateBuilder()
                .subject("CN=authority")
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        X509Bundle member = new CertificateBuilder()
                .subject("CN=member")
                .addSanIpAddress("127.0.0.1")
                .buildIssuedBy(authority);
        Files.writeString(certificates.resolve("ca.pem"), authority.getCertificatePEM());
        Files.writeString(certificates.resolve("cert.pem"), member.getCertificatePathPEM());
        Files.writeString(certificates.resolve("key.pem"), member.getPrivateKeyPEM());
    }

    @ParameterizedTest
    @CsvSource({
        "first-netty-4.2, 4.2.0",
        "spring-boot-3.3.5, 4.1.114",
        "spring-boot-3.5.7, 4.1.128",
        "spring-boot-4.2.0, 4.2.20",
        "own-epoll, 4.1.114"
    })
    void worksOnTheApplicationsNetty(String application, String netty) throws IOException {
        List<Path> jars = jarsOf(application);

        assertThat(nettyReleases(jars)).containsExactly(netty);
        assertThat(runOnClassPath(jars, BEST_SOCKETS)).doesNotContain(MIXED_JARS);
    }

    @ParameterizedTest
    @CsvSource({"oldest, 4.1.114", "plain, 4.1.", "newest, 4.2."})
    void worksOnTheModulePath(String application, String netty) throws IOException {
        List<Path> jars = jarsOf(application);
        String roots = "io.hedgerow.kv,io.hedgerow.sim,io.hedgerow.micrometer,io.netty.transport.epoll.linux.x86_64";
        List<String> paths = List.of("-p", join(jars), "--add-modules", roots, "-cp", PROGRAM.toString());

        assertThat(nettyReleases(jars)).singleElement().asString().startsWith(netty);
        assertThat(run(paths, BEST_SOCKETS)).doesNotContain(MIXED_JARS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"own-netty-4.1", "own-netty-4.2", "own-netty-buffer"})
    void worksOnMixedReleasesOfNettyAndSaysHowToMendThem(String application) throws IOException {
        List<Path> jars = jarsOf(application);

        assertThat(nettyReleases(jars)).hasSize(2);
        assertThat(runOnClassPath(jars, "NIO")).containsOnlyOnce(MIXED_JARS).contains("netty-bom");
    }

    @Test
    void worksWithEpollExcluded() throws IOException {
        List<Path> jars = jarsOf("plain").stream()
                .filter(jar -> !jar.getFileName().toString().contains("epoll"))
                .toList();

        assertThat(runOnClassPath(jars, "NIO")).doesNotContain(MIXED_JARS);
    }

    @Test
    void everyApplicationHasAllThatTheLibrariesReferTo() throws IOException {
        List<URL> libraries = new ArrayList<>();
        for (Path jar : jarsOf("plain")) {
            if (jar.getFileName().toString().startsWith("hedgerow-"))
                libraries.add(new URL("jar:" + jar.toUri() + "!/"));
        }
        Linkage linkage = new Linkage(new ClassFileImporter().importUrls(libraries));

        // A new library needs a range in docs/dependencies.md, and a version in the project named "oldest".
        assertThat(linkage.classes().stream().map(name -> name.split("\\.")[1]).distinct())
                .containsExactlyInAnyOrder("netty", "micrometer", "slf4j", "jctools", "jspecify", "junit");
        for (String application : applications()) {
            assertThat(linkage.missingFrom(jarsOf(application))).as(application).isEmpty();
        }
    }

    @Test
    void aCallToAnOverloadThatOnlyNewerVersionsHaveIsFound() throws IOException {
        Linkage linkage = new Linkage(new ClassFileImporter().importClasses(TooModern.class));

        assertThat(linkage.missingFrom(jarsOf("newest"))).isEmpty();
        assertThat(linkage.missingFrom(jarsOf("oldest")))
                .singleElement()
                .asString()
                .contains("MeterRegistry", "counter");
    }

    private String runOnClassPath(List<Path> jars, String sockets) {
        return run(List.of("-cp", PROGRAM + File.pathSeparator + join(jars)), sockets);
    }

    /** Returns what the program logged. */
    private String run(List<String> paths, String sockets) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
        command.addAll(paths);
        command.addAll(List.of(Embedder.class.getName(), certificates.toString()));
        Stream.generate(() -> "127.0.0.1:" + FreePorts.next()).limit(3).forEach(command::add);
        try (Program program = Program.start(directory, command)) {
            assertThat(program.awaitSuccess().lines())
                    .as(program::toString)
                    .containsExactly(
                            "lines replicated: 4",
                            "key stored: true",
                            "sockets: " + sockets,
                            "measured: true",
                            "unnamed host refused: true",
                            "threads that delay the exit: []",
                            "port freed by an error: true",
                            "simulated: true");
            // Netty logs such errors and carries on.
            assertThat(program.errors())
                    .doesNotContain(
                            "NoSuchMethodError", "NoSuchFieldError", "NoClassDefFoundError", "AbstractMethodError");
            assertThat(program.errors()).as("the log reaches SLF4J's provider").contains("INFO io.hedgerow");
            assertThat(program.errors()).doesNotContain("Hedgerow needs Netty");
            return program.errors();
        }
    }

    private static List<String> applications() throws IOException {
        try (Stream<Path> entries = Files.list(Path.of("src/it/applications"))) {
            return entries.filter(Files::isDirectory)
                    .map(entry -> entry.getFileName().toString())
                    .toList();
        }
    }

    private static List<Path> jarsOf(String application) throws IOException {
        String classPath = Files.readString(APPLICATIONS.resolve(application).resolve("classpath.txt"));
        return Stream.of(classPath.strip().split(File.pathSeparator))
                .map(Path::of)
                .toList();
    }

    private static List<String> nettyReleases(List<Path> jars) {
        return jars.stream()
                .map(jar -> jar.getFileName().toString())
                .filter(name -> name.startsWith("netty-"))
                .map(name -> name.replaceAll(".*-([\\d.]+)\\.Final.*", "$1"))
                .distinct()
                .toList();
    }

    private static String join(List<Path> jars) {
        return jars.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    /** Its source compiles on every Micrometer, but to a different call. */
    static final class TooModern {
        static Counter counterOf(MeterRegistry registry) {
            return registry.counter("name", Tags.empty());
        }
    }
}
