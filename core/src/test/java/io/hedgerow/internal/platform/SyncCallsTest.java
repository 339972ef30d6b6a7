package io.hedgerow.internal.platform;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The syncs that reach the kernel, as strace sees them and makes them fail. */
class SyncCallsTest {
    private Path directory;
    private Path data;

    @BeforeEach
    void makeTheDirectoryAsAnOperatorWould(@TempDir Path temporary) throws IOException {
        directory = temporary.toRealPath();
        data = Files.createDirectories(directory.resolve("parent/data"));
    }

    @Test
    void aFileItsNameAndTheDirectoriesAboveItAreSynced() throws IOException {
        assertThat(trace().lines()).containsExactly("synced", "synced");
        assertThat(Files.readString(directory.resolve("calls")).replaceAll("\\(\\d+<", "(<"))
                .contains(
                        "fdatasync(<" + data.resolve("log-a") + ">",
                        "fsync(<" + data + ">",
                        "fsync(<" + data.getParent() + ">",
                        "fsync(<" + directory + ">");
    }

    @Test
    void afterOneFailureNoSyncOfTheDirectoryCounts() {
        assertThat(trace("-P", data.toString(), "-e", "inject=fsync:error=EIO:when=1")
                        .lines())
                .containsExactly("failed", "failed");
    }

    private String trace(String... options) {
        List<String> command =
                new ArrayList<>(List.of(Program.find("strace"), "-fy", "-o", "calls", "-e", "trace=fsync,fdatasync"));
        command.addAll(List.of(options));
        String java = ProcessHandle.current().info().command().orElseThrow();
        command.addAll(List.of(java, "-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(Writer.class.getName(), data.toString()));
        try (Program traced = Program.start(directory, command)) {
            return traced.awaitSuccess();
        }
    }

    static final class Writer {
        public static void main(String[] arguments) throws IOException {
            try (LocalDisk disk = LocalDisk.open(Path.of(arguments[0]))) {
                DiskFile file = disk.create("log-a");
                file.write(ByteBuffer.allocate(1), 0);
                file.sync();
                System.out.println(syncDirectory(disk));
                System.out.println(syncDirectory(disk));
            }
        }

        private static String syncDirectory(LocalDisk disk) {
            try {
                disk.syncDirectory();
                return "synced";
            } catch (IOException e) {
                return "failed";
            }
        }
    }
}
