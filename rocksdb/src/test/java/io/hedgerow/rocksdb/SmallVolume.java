package io.hedgerow.rocksdb;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A file system of a test's own. The test is skipped where its user may not mount one. */
record SmallVolume(Path root) implements AutoCloseable {
    static SmallVolume mount(Path parent, String options) throws IOException {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "a tmpfs needs Linux");
        Path root = Files.createTempDirectory(parent, "volume");
        try (Program mount =
                Program.start(parent, List.of("mount", "-t", "tmpfs", "-o", options, "tmpfs", root.toString()))) {
            assumeTrue(mount.awaitExit() == 0, () -> "cannot mount a tmpfs: " + mount.errors());
        }
        return new SmallVolume(root);
    }

    @Override
    public void close() {
        Program.start(root.getParent(), List.of("umount", "--lazy", root.toString()))
                .awaitSuccess();
    }
}
