package io.hedgerow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No other local user can read a member's data. */
class PrivateDataTest {
    @TempDir
    Path root;

    @Test
    void newAndRestoredDataIsPrivate() throws IOException {
        ByteArrayOutputStream backup = new ByteArrayOutputStream();
        try (LocalCluster cluster = new LocalCluster(root.resolve("made"), "a").startAll()) {
            writeAndSnapshot(cluster.ledger("a"));
            cluster.node("a").backup(backup, Consistency.LINEARIZABLE);
        }
        Hedgerow.restore(new ByteArrayInputStream(backup.toByteArray()), root.resolve("restored"));

        assertThat(modeOf(root.resolve("made"))).isEqualTo("rwx------");
        assertThat(modesIn(root.resolve("made/a")).keySet())
                .contains("identity", "lock")
                .anyMatch(name -> name.startsWith("log-"))
                .anyMatch(name -> name.startsWith("snapshot-"));
        assertPrivate(root.resolve("made/a"));
        assertPrivate(root.resolve("restored"));
    }

    @Test
    void existingDataIsMadePrivateAndKept() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, "a").startAll()) {
            writeAndSnapshot(cluster.ledger("a"));
            cluster.node("a").close();
            Path data = cluster.directory("a");
            for (Path file : filesIn(data)) setMode(file, "rw-rw-r--");
            setMode(data, "rwxr-xr-x");

            cluster.start("a");

            assertThat(Ledger.write(cluster.ledger("a"), "y")).isEqualTo("xy");
            assertPrivate(data);
        }
    }

    @Test
    void whatIsNotTheMembersOwnKeepsItsMode() throws IOException {
        Path outside = setMode(Files.createFile(root.resolve("outside")), "rw-r--r--");
        Path data = Files.createDirectory(root.resolve("a"));
        Path marker = setMode(Files.createFile(data.resolve(".marker")), "rw-r--r--");
        Files.createSymbolicLink(data.resolve("identity.link"), outside);
        Path foreign = setMode(Files.createDirectory(root.resolve("b")), "rwxr-xr-x");
        Path thesis = setMode(Files.createFile(foreign.resolve("thesis")), "rw-r--r--");

        try (LocalCluster cluster = new LocalCluster(root, "a", "b")) {
            cluster.start("a");
            assertThatIOException().isThrownBy(() -> cluster.start("b")).withMessageContaining("Nothing was changed");
        }

        assertThat(List.of(modeOf(outside), modeOf(marker), modeOf(thesis))).containsOnly("rw-r--r--");
        assertThat(modeOf(foreign)).isEqualTo("rwxr-xr-x");
    }

    private static void writeAndSnapshot(Group group) {
        Ledger.write(group, "x");
        group.snapshot().join();
    }

    private static void assertPrivate(Path directory) throws IOException {
        assertThat(modeOf(directory)).isEqualTo("rwx------");
        assertThat(modesIn(directory))
                .isNotEmpty()
                .allSatisfy((name, mode) -> assertThat(mode).as(name).isEqualTo("rw-------"));
    }

    private static Map<String, String> modesIn(Path directory) throws IOException {
        Map<String, String> modes = new TreeMap<>();
        for (Path file : filesIn(directory)) {
            try {
                modes.put(file.getFileName().toString(), modeOf(file));
            } catch (NoSuchFileException renamed) {
                // A running member renames its temporary files.
            }
        }
        return modes;
    }

    private static List<Path> filesIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.toList();
        }
    }

    private static String modeOf(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    private static Path setMode(Path path, String mode) throws IOException {
        return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }
}
