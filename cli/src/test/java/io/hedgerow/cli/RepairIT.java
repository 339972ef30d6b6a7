package io.hedgerow.cli;

import static io.hedgerow.cli.process.ServeCluster.MEMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.ServeCluster;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Real processes whose disks are damaged or lost. */
class RepairIT {
    private static final String VALUE = "a value that is easy to find on disk";

    private ServeCluster cluster;

    @TempDir
    Path dir;

    private void start(Protocol protocol) throws IOException {
        cluster = new ServeCluster(dir, protocol);
        cluster.start(MEMBERS);
    }

    @AfterEach
    void stop() throws IOException {
        cluster.close();
    }

    /** Repair is the runtime's work, and the simulator tries it on every protocol. */
    static List<Protocol> protocols() {
        return "all".equals(System.getProperty("protocols")) ? List.of(Protocol.values()) : List.of(Protocol.QUEPAXA);
    }

    @ParameterizedTest
    @MethodSource("protocols")
    void aMemberWithAFlippedByteServesTheRightData(Protocol protocol) throws IOException {
        start(protocol);
        cluster.client("b").put("key", VALUE);
        for (int index = 0; index < 20; index++) cluster.client("b").put("later" + index, "x");
        Map<String, String> expected = cluster.client("b").all(false);
        cluster.stop("b");
        assertThat(flipStoredValue(cluster.dataDir("b")))
                .as("copies of the value on disk")
                .isPositive();

        cluster.launch("b").awaitText("damage");
        await().atMost(Duration.ofSeconds(20))
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> {
                    assertThat(cluster.client("b").all(false)).isEqualTo(expected);
                    return true;
                });
        assertThat(cluster.client("b").all(true)).isEqualTo(expected);
    }

    @ParameterizedTest
    @MethodSource("protocols")
    @Tag("thorough")
    void aWipedMemberCannotHelpAnotherToForgetAWrite(Protocol protocol) throws IOException {
        start(protocol);
        cluster.stop("c");
        cluster.client("a").put("key", VALUE);
        cluster.stop("a");
        cluster.stop("b");
        Files.move(cluster.dataDir("b"), cluster.dataDir("lost"));

        cluster.launch("b");
        cluster.launch("c").awaitText("serves clients");
        // Together these reads wait far longer than a silent member is given before it is replaced.
        for (String member : List.of("c", "b")) {
            assertThatThrownBy(() -> cluster.client(member).get("key")).hasMessageStartingWith("503");
        }

        cluster.start(List.of("a"));
        for (String member : MEMBERS) {
            cluster.awaitServing(member);
            assertThat(cluster.client(member).get("key")).isEqualTo(VALUE);
        }
        cluster.client("b").put("key", "resumed");
        assertThat(cluster.client("c").get("key")).isEqualTo("resumed");
    }

    @Test
    @Tag("thorough")
    void aMemberThatMustStopExitsWithTheCause() throws IOException {
        start(Protocol.QUEPAXA);
        String id = cluster.client("c")
                .call("/v3/maintenance/status", Map.of())
                .at("/header/member_id")
                .asText();
        cluster.client("a").call("/v3/cluster/member/remove", Map.of("ID", id));

        assertThat(cluster.process("c").awaitExit()).isEqualTo(1);
        assertThat(cluster.process("c").errors()).containsPattern("hedgerow serve: .*removed");
        cluster.client("b").put("key", VALUE);
    }

    private static int flipStoredValue(Path dataDir) throws IOException {
        int flipped = 0;
        try (Stream<Path> files = Files.walk(dataDir)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                byte[] bytes = Files.readAllBytes(file);
                int place = new String(bytes, StandardCharsets.ISO_8859_1).indexOf(VALUE);
                if (place < 0) continue;
                bytes[place + 3] ^= 1;
                Files.write(file, bytes);
                flipped++;
            }
        }
        return flipped;
    }
}
