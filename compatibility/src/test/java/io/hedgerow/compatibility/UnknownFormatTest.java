package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a later release wrote is refused by name, and left as it is. */
class UnknownFormatTest {
    private static final int LATER = 99;
    private static final int AT_THE_END = -1;

    @TempDir
    Path dir;

    @BeforeEach
    void unpack() throws IOException {
        Fixture.named("quepaxa").get(0).unpackInto(dir);
    }

    @ParameterizedTest
    @CsvSource({
        "a, identity, 4, -1",
        "a, log-\\d.*, 8, 12",
        "a, snapshot-\\d+-\\d+, 4, -1",
        "restored, snapshot-seed, 4, -1"
    })
    void aNodeDoesNotStartOnIt(String member, String fileName, int versionAt, int checksumAt) throws IOException {
        Path file = newest(member, fileName);
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).putInt(versionAt, LATER);
        int covered = checksumAt == AT_THE_END ? bytes.capacity() - Integer.BYTES : checksumAt;
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.array(), 0, covered);
        Files.write(file, bytes.putInt(covered, (int) checksum.getValue()).array());
        Map<Path, ByteBuffer> before = contents();

        try (Members members = new Members(dir, member)) {
            assertThatIOException()
                    .isThrownBy(() -> members.start(member))
                    .withMessageContainingAll(file.getFileName().toString(), "format " + LATER);
        }
        assertThat(contents()).isEqualTo(before);
    }

    @Test
    void aDamagedVersionIsRepairedLikeAnyOtherDamage() throws IOException {
        Path file = newest("a", "snapshot-1-\\d+");
        Files.write(
                file, ByteBuffer.wrap(Files.readAllBytes(file)).putInt(4, LATER).array());

        try (Members members = new Members(dir, "a", "b", "c")) {
            members.start("b");
            members.start("c");
            Group group = members.start("a").group(Members.GROUP).join();
            assertThat(Diary.read(group, Consistency.LINEARIZABLE))
                    .isEqualTo(Files.readAllLines(dir.resolve("acknowledged.txt")));
            assertThat(members.events).contains("repair.snapshot");
        }
    }

    @Test
    void aBackupIsNotRestored() throws IOException {
        byte[] backup = ByteBuffer.wrap(Files.readAllBytes(dir.resolve("backup")))
                .putInt(4, LATER)
                .array();
        Map<Path, ByteBuffer> before = contents();

        assertThatIOException()
                .isThrownBy(() -> Hedgerow.restore(new ByteArrayInputStream(backup), dir.resolve("new")))
                .withMessageContaining("format " + LATER);
        assertThat(contents()).isEqualTo(before);
    }

    private Path newest(String member, String fileName) throws IOException {
        return Fixture.filesUnder(dir.resolve(member)).stream()
                .filter(file -> file.getFileName().toString().matches(fileName))
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** All but the lock, which is taken before anything is read. */
    private Map<Path, ByteBuffer> contents() throws IOException {
        Map<Path, ByteBuffer> contents = new TreeMap<>();
        for (Path file : Fixture.filesUnder(dir)) {
            if (!file.endsWith("lock")) contents.put(file, ByteBuffer.wrap(Files.readAllBytes(file)));
        }
        return contents;
    }
}
