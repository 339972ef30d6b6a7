package io.hedgerow.server.snapshot;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Files that only their owner can read. On Unix they have no name once open, so not even a kill leaves one behind. */
public final class ScratchFile {
    private ScratchFile() {}

    public static Path systemDirectory() {
        return Path.of(System.getProperty("java.io.tmpdir"));
    }

    public static FileChannel open(Path directory) throws IOException {
        return FileChannel.open(
                Files.createTempFile(directory, "hedgerow", ".scratch"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }
}
