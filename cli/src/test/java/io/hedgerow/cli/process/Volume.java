package io.hedgerow.cli.process;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.hedgerow.testing.Program;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A small file system that a test can really fill. The test is skipped where it may not mount one. */
public final class Volume implements AutoCloseable {
    private final Path dir;
    private final Path root;
    private final Path ballast;
    private final byte[] block = new byte[64 << 10];
    private ScheduledExecutorService keeper;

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

    /** Fills it, and until {@link #free} takes whatever room the members make by deleting files of their own. */
    public void fill() throws IOException {
        assertThatThrownBy(this::takeAllRoom).hasMessageContaining("No space left");
        keeper = Executors.newSingleThreadScheduledExecutor();
        keeper.scheduleWithFixedDelay(() -> catchThrowable(this::takeAllRoom), 0, 1, TimeUnit.MILLISECONDS);
    }

    private void takeAllRoom() throws IOException {
        long blocks = Files.getFileStore(root).getTotalSpace() / block.length + 1;
        try (OutputStream out = Files.newOutputStream(ballast, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            for (long written = 0; written < blocks; written++) out.write(block);
        }
    }

    public void free() throws IOException {
        stopFilling();
        Files.delete(ballast);
    }

    private void stopFilling() {
        if (keeper == null) return;
        keeper.shutdown();
        await().until(keeper::isTerminated);
    }

    @Override
    public void close() {
        stopFilling();
        Program.start(dir, List.of("umount", "--lazy", root.toString())).awaitSuccess();
    }
}
