package io.hedgerow.cli.process;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.hedgerow.testing.Program;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A small file system that a test can really fill. The test is skipped where it may not mount one. */
public final class Volume implements AutoCloseable {
    private final Path dir;
    private final Path root;
    private final Path ballast;

    public Volume(Path dir, String options) throws IOException {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "a tmpfs needs Linux");
        this.dir = dir;
        root = Files.createDirectory(dir.resolve("volume"));
        ballast = root.resolve("ballast");
        try (Program mount =
                Program.start(dir, List.of("mount", "-t", "tmpfs", "-o", options, "tmpfs", root.toString()))) {
            assumeTrue(mount.awaitExit() == 0, () -> "cannot mount a tmpfs: " + mount.errors());
        }
    }

    /** Makes a path lead to a new directory on this volume. */
    public void hold(Path link) throws IOException {
        Files.createSymbolicLink(link, Files.createDirectory(root.resolve(link.getFileName())));
    }

    public void fill() throws IOException {
        byte[] block = new byte[1 << 20];
        long blocks = Files.getFileStore(root).getTotalSpace() / block.length + 1;
        assertThatThrownBy(() -> {
                    try (OutputStream out = Files.newOutputStream(ballast)) {
                        for (long written = 0; written < blocks; written++) out.write(block);
                    }
                })
                .hasMessageContaining("No space left");
    }

    public void free() throws IOException {
        Files.delete(ballast);
    }

    @Override
    public void close() {
        Program.start(dir, List.of("umount", "--lazy", root.toString())).awaitSuccess();
    }
}
