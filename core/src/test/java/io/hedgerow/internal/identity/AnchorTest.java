package io.hedgerow.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.platform.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnchorTest {
    @TempDir
    Path root;

    private Path data;
    private Path file;
    private Anchor anchor;

    @BeforeEach
    void create() throws IOException {
        data = root.resolve("data");
        try (LocalDisk disk = LocalDisk.open(data)) {
            anchor = Anchor.create(disk, new Random(1));
            file = data.resolve(disk.list().get(0));
        }
    }

    @Test
    void aDirectoryThatIsFoundAtAnotherPathWithOtherPermissionsIsNoCopy() throws IOException {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw----"));
        assertThat(showsCopy(Files.move(data, root.resolve("mounted-elsewhere"))))
                .isFalse();
    }

    @Test
    void aCopyIsOneEvenWithTheSamePathAndTimes() throws IOException {
        Path aside = Files.copy(file, root.resolve("aside"), StandardCopyOption.COPY_ATTRIBUTES);
        Files.move(aside, file, StandardCopyOption.REPLACE_EXISTING);
        assertThat(showsCopy(data)).isTrue();
    }

    @Test
    void soIsADirectoryThatLacksItsAnchor() throws IOException {
        Files.delete(file);
        assertThat(showsCopy(data)).isTrue();
    }

    private boolean showsCopy(Path directory) throws IOException {
        try (LocalDisk disk = LocalDisk.open(directory)) {
            return anchor.showsCopy(disk);
        }
    }
}
