package io.hedgerow.internal.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.spi.DiskFullException;
import java.io.EOFException;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

class LocalDiskTest {
    @TempDir
    Path directory;

    @Test
    void filesAreCreatedRenamedAndDeletedUnderOpenHandles() throws IOException {
        try (LocalDisk disk = LocalDisk.open(directory.resolve("new/nested"))) {
            DiskFile file = disk.create("log-a");
            file.write(ByteBuffer.wrap(new byte[] {1, 2}), 3);
            file.sync();
            disk.rename("log-a", "log-b");
            disk.syncDirectory();
            assertThat(disk.list()).containsExactly("log-b");
            assertThat(disk.create("log-b").size()).isZero();
            disk.delete("log-b");

            ByteBuffer read = ByteBuffer.allocate(5);
            file.read(read, 0);
            assertThat(read.array()).containsExactly(0, 0, 0, 1, 2);
            assertThatExceptionOfType(EOFException.class).isThrownBy(() -> file.read(read.clear(), 1));
            assertThatExceptionOfType(NoSuchFileException.class).isThrownBy(() -> disk.open("log-b"));
            assertThat(disk.space().freeBytes())
                    .isStrictlyBetween(0L, disk.space().totalBytes());
        }
    }

    @Test
    void aRivalInThisProcessIsRefusedAndDoesNotBreakTheLockAgainstOthers() throws Exception {
        Path data = directory.resolve("data");
        try (LocalDisk held = LocalDisk.open(data)) {
            Path alias = Files.createSymbolicLink(directory.resolve("alias"), data);
            assertThatIOException().isThrownBy(() -> LocalDisk.open(alias)).withMessageContaining("in this process");

            assertLockedAgainstOtherProcesses(data);
            assertThat(held.list()).isEmpty();
        }
        LocalDisk.open(data).close();
    }

    @Test
    void aRivalThatSharesNeitherPathNorClassesDoesNotBreakTheLock() throws Exception {
        Path data = directory.resolve("data");
        URL[] classes = {
            LocalDisk.class.getProtectionDomain().getCodeSource().getLocation(),
            LoggerFactory.class.getProtectionDomain().getCodeSource().getLocation()
        };
        try (LocalDisk held = LocalDisk.open(data);
                URLClassLoader secondCopy = new URLClassLoader(classes, ClassLoader.getPlatformClassLoader())) {
            Method open = secondCopy.loadClass(LocalDisk.class.getName()).getMethod("open", Path.class);
            Throwable ofCopy = catchThrowable(() -> open.invoke(null, data));
            Path moved = Files.move(data, directory.resolve("moved"));
            Throwable ofOtherPath = catchThrowable(() -> LocalDisk.open(moved));
            Files.move(moved, data);

            assertLockedAgainstOtherProcesses(data);
            assertThat(ofCopy).cause().hasMessageContaining("in this process");
            assertThat(ofOtherPath).hasMessageContaining("in this process");
            assertThat(held.list()).isEmpty();
        }
    }

    private static void assertLockedAgainstOtherProcesses(Path data) throws Exception {
        String java = ProcessHandle.current().info().command().orElseThrow();
        Process rival = new ProcessBuilder(
                        java, "-cp", System.getProperty("java.class.path"), Rival.class.getName(), data.toString())
                .redirectErrorStream(true)
                .start();
        assertThat(rival.getInputStream()).asString(StandardCharsets.UTF_8).contains("in use by another process");
        assertThat(rival.waitFor()).isOne();
    }

    static final class Rival {
        public static void main(String[] arguments) throws IOException {
            LocalDisk.open(Path.of(arguments[0])).close();
        }
    }

    @Test
    void aForeignDirectoryIsRefusedUntouched() throws IOException {
        Path member = Files.createDirectory(directory.resolve("member"));
        assertThatIOException().isThrownBy(() -> LocalDisk.open(directory)).withMessageContainingAll("member", "etcd");
        try (Stream<Path> files = Files.list(directory)) {
            assertThat(files).containsExactly(member);
        }

        Files.move(member, directory.resolve("lost+found"));
        Path dotFile = Files.createFile(directory.resolve(".keep"));
        LocalDisk.open(directory).close();
        assertThatIOException().isThrownBy(() -> LocalDisk.open(dotFile)).withMessageContaining("not a directory");
    }

    @Test
    void anInterruptClosesNothing() throws IOException {
        Thread.currentThread().interrupt();
        try (LocalDisk disk = LocalDisk.open(directory)) {
            DiskFile file = disk.create("log-a");
            file.write(ByteBuffer.allocate(8), 0);
            file.sync();
            file.read(ByteBuffer.allocate(8), 0);
            disk.syncDirectory();
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void aLargeTransferLeavesNoLargeDirectBuffer() throws IOException {
        long before = directBytes();
        try (LocalDisk disk = LocalDisk.open(directory)) {
            byte[] large = new byte[12 << 20];
            new Random(1).nextBytes(large);
            DiskFile file = disk.create("log-a");
            file.write(ByteBuffer.wrap(large), 0);
            ByteBuffer read = ByteBuffer.allocate(large.length);
            file.read(read, 0);
            assertThat(Arrays.equals(read.array(), large)).isTrue();
        }
        assertThat(directBytes() - before).isLessThan(4 << 20);
    }

    @Test
    void nothingIsWrittenAfterClosing() throws IOException {
        LocalDisk disk = LocalDisk.open(directory);
        DiskFile file = disk.create("log-a");
        disk.close();
        disk.close();
        assertThatIOException().isThrownBy(() -> file.write(ByteBuffer.allocate(1), 0));
        assertThatIOException().isThrownBy(() -> disk.delete("log-a"));
        assertThat(directory.resolve("log-a")).isEmptyFile();
    }

    @Test
    void onlyALackOfRoomIsAFullDisk() {
        Path file = directory.resolve("log-a");
        assertThat(LocalFile.classify(file, new IOException("No space left on device")))
                .isInstanceOf(DiskFullException.class)
                .hasMessageContaining(file.toString());
        assertThat(LocalFile.classify(file, new IOException("Input/output error")))
                .isNotInstanceOf(DiskFullException.class);
    }

    private static long directBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }
}
