package io.hedgerow.compatibility;

import static io.hedgerow.compatibility.Members.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@link CheckpointRecording} stored opens whole. */
class StoredCheckpointTest {
    @TempDir
    Path dir;

    static List<Fixture> fixtures() throws IOException {
        return Fixture.ofLevelTwo("rocksdb");
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void aMachineOpensItsCheckpoint(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);
        assertThat(Fixture.filesUnder(dir))
                .anyMatch(file -> file.toString().endsWith(".sst"))
                .anyMatch(file ->
                        file.endsWith("recent-writes.1") && file.toFile().length() > 100);

        assertHasTheRows("solo");
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void aMachineReadsItsRowsFromABackup(Fixture fixture) throws IOException {
        fixture.restoreInto(dir, "new");

        assertHasTheRows("new");
    }

    private void assertHasTheRows(String name) throws IOException {
        try (Members members = new Members(dir, name)) {
            Group group = members.start(name).group(GROUP).join();
            assertThat(Diary.read(group, Consistency.LINEARIZABLE))
                    .isEqualTo(Files.readAllLines(dir.resolve("rows.txt")))
                    .contains("before 0 kept=zwölf", "after empty=");
            assertThat(members.repairs()).isEmpty();
        }
    }
}
