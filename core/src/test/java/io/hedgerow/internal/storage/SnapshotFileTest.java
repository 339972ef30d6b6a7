package io.hedgerow.internal.storage;

import static org.assertj.core.api.Assertions.assertThatIOException;

import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.platform.LocalDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotFileTest {
    private static final Snapshot EMPTY = out -> {};

    @Test
    void tooManySectionsOrTooFewAreRefused(@TempDir Path dir) throws IOException {
        try (LocalDisk disk = LocalDisk.open(dir)) {
            SnapshotFile.write(disk, 1, 1, Collections.nCopies(1000, EMPTY));
            assertThatIOException().isThrownBy(() -> SnapshotFile.open(disk, SnapshotFile.name(1, 1)));

            SnapshotFile.write(disk, 1, 2, List.of(EMPTY));
            try (SnapshotFile file = SnapshotFile.open(disk, SnapshotFile.name(1, 2))) {
                assertThatIOException().isThrownBy(() -> file.section(1));
            }
        }
    }
}
