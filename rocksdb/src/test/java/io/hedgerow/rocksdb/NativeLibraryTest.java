package io.hedgerow.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.rocksdb.example.Warehouse;
import io.hedgerow.sim.parts.LocalFolder;
import io.hedgerow.testing.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A library is loaded once in a process, so each case starts its own. */
class NativeLibraryTest {
    @TempDir
    Path dir;

    /** Opens a machine, and ends as a killed process does, with no shutdown hook. */
    static final class Opener {
        public static void main(String[] arguments) throws IOException {
            new Warehouse().open(Optional.empty(), new LocalFolder(Path.of(arguments[0])));
            Runtime.getRuntime().halt(0);
        }
    }

    @Test
    void processesShareOneCopyAndReplaceItOnlyIfItIsDamaged() throws IOException {
        Path temporary = Files.createDirectory(dir.resolve("tmp"));
        List<Program> racing = List.of(start(temporary, dir), start(temporary, dir));
        racing.forEach(Program::awaitSuccess);
        assertThat(librariesUnder(dir)).hasSize(1);
        Path library = librariesUnder(temporary).get(0);
        Object identity = Files.getAttribute(library, "fileKey");
        long size = Files.size(library);

        start(temporary, dir).awaitSuccess();
        assertThat(Files.getAttribute(library, "fileKey")).isEqualTo(identity);

        Files.write(library, new byte[100]);
        start(temporary, dir).awaitSuccess();
        assertThat(librariesUnder(dir)).containsExactly(library);
        assertThat(library).hasSize(size);

        // Others could have put anything in an open directory, so it is left alone.
        Files.write(library, new byte[100]);
        Files.setPosixFilePermissions(library.getParent(), PosixFilePermissions.fromString("rwxrwxrwx"));
        start(temporary, dir).awaitSuccess();
        assertThat(librariesUnder(dir)).containsExactly(library);
        assertThat(library).hasSize(100);
    }

    @Test
    void theWorkFolderStandsInForANoexecDirectoryAndOtherwiseTheMessageSaysWhatToDo() throws IOException {
        try (SmallVolume noexec = SmallVolume.mount(dir, "size=64m,noexec")) {
            start(noexec.root(), dir).awaitSuccess();

            Program failing = start(noexec.root(), noexec.root());
            assertThat(failing.awaitExit()).isOne();
            assertThat(failing.errors())
                    .contains("cannot load RocksDB's native library", "noexec", NativeLibrary.DIRECTORY_PROPERTY);

            start(noexec.root(), noexec.root(), "-D" + NativeLibrary.DIRECTORY_PROPERTY + "=" + dir)
                    .awaitSuccess();
        }
    }

    @Test
    void anUnsupportedPlatformIsNamed() throws IOException {
        Program failing = start(dir, dir, "-Dos.arch=sparcv9", "-Dos.name=SunOS");
        assertThat(failing.awaitExit()).isOne();
        assertThat(failing.errors()).contains("no native library", "SunOS on sparcv9");
    }

    /** The key-value store is left off the class path, since users of the machine do not have it. */
    private Program start(Path temporary, Path workParent, String... options) throws IOException {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.contains("hedgerow-kv") && !entry.contains("/kv/target/"))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + temporary));
        command.addAll(List.of(options));
        Path work = Files.createTempDirectory(workParent, "work");
        command.addAll(List.of("-cp", classPath, Opener.class.getName(), work.toString()));
        return Program.start(dir, command);
    }

    private static List<Path> librariesUnder(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> file.getFileName().toString().matches("librocksdb.*|partial"))
                    .toList();
        }
    }
}
