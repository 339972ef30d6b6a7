package io.hedgerow.server.etcd;

import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackupFileTest {
    private static final int FIRST_PART_AT = 24;

    @ParameterizedTest
    @ValueSource(ints = {-1, Integer.MAX_VALUE})
    void anImpossibleLengthIsNotTakenForTheEnd(int length, @TempDir Path dir) throws IOException {
        Path file = Files.write(
                dir.resolve("backup"),
                ByteBuffer.allocate(512).putInt(FIRST_PART_AT, length).array());
        assertThatIOException()
                .isThrownBy(() -> BackupFile.read(file, part -> {}))
                .withMessageContaining("a part of " + length);
    }
}
