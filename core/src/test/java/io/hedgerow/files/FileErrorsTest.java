package io.hedgerow.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileErrorsTest {
    @Test
    void aPathIsFollowedByItsTroubleOnce(@TempDir Path dir) throws IOException {
        Path file = Files.createFile(dir.resolve("file"));
        Path absent = dir.resolve("absent");

        assertThat(describe(() -> Files.size(absent))).isEqualTo(absent + ": no such file or directory");
        assertThat(describe(() -> Files.createFile(file))).isEqualTo(file + ": something of that name is in the way");
        assertThat(describe(() -> Files.delete(dir))).isEqualTo(dir + ": the directory is not empty");
        assertThat(describe(() -> Files.size(file.resolve("x")))).isEqualTo(file + "/x: Not a directory");
        // Root is refused nothing, so this one is made by hand.
        assertThat(FileErrors.describe(new AccessDeniedException("key"))).isEqualTo("key: permission denied");
    }

    private static String describe(ThrowingCallable step) {
        return FileErrors.describe(catchThrowable(step));
    }
}
