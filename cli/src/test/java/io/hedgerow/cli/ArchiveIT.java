package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked away from the checkout. */
@DisabledIfSystemProperty(named = "quick", matches = ".*", disabledReason = "-Dquick builds no archive")
class ArchiveIT {
    @TempDir
    Path dir;

    private Path home;

    @BeforeEach
    void unpack() throws IOException {
        home = Files.createDirectory(dir.resolve("a folder"));
        try (DirectoryStream<Path> archives = Files.newDirectoryStream(Path.of("target"), "hedgerow-*.tar.gz")) {
            String archive = archives.iterator().next().toAbsolutePath().toString();
            Program.start(
                            dir,
                            List.of(
                                    Program.find("tar"),
                                    "-xzf",
                                    archive,
                                    "--strip-components=1",
                                    "-C",
                                    home.toString()))
                    .awaitSuccess();
        }
    }

    @Test
    void itsLauncherServesThroughALink() throws IOException {
        String hedgerow = Files.createSymbolicLink(dir.resolve("hedgerow"), home.resolve("bin/hedgerow"))
                .toString();

        try (Program dev = Program.start(dir, List.of(hedgerow, "dev", "--port", "0"))) {
            String all = "--endpoints=" + DevIT.endpoints(dev);
            Program.start(dir, List.of(hedgerow, "put", all, "greeting", "hello"))
                    .awaitSuccess();

            assertThat(Program.start(dir, List.of(hedgerow, "get", all, "greeting"))
                            .awaitSuccess())
                    .isEqualTo("greeting\nhello\n");
            assertThat(dev.errors()).doesNotContain("building");
        }
        assertThat(home.resolve("share/hedgerow.service")).content().contains("bin/hedgerow serve");
    }

    @Test
    void aServerStartsFromTheJvmsOwnArchiveOfClasses() {
        Map<String, String> logLoading = Map.of("HEDGEROW_OPTS", "-Xlog:class+load:file=loaded.log");
        Program.start(dir, logLoading, List.of(home.resolve("bin/hedgerow").toString(), "serve", "--help"))
                .awaitSuccess();

        assertThat(dir.resolve("loaded.log")).content().contains("java.lang.Object source: shared objects file");
    }

    @Test
    void itsScriptCompletesASubcommand() {
        String script = """
                source "$1"; COMP_WORDS=(hedgerow cal); COMP_CWORD=1; COMP_LINE='hedgerow cal'
                _complete_hedgerow 2>/dev/null; echo "${COMPREPLY[@]}"
                """;
        List<String> command = List.of(
                Program.find("bash"),
                "-c",
                script,
                "bash",
                home.resolve("share/hedgerow.bash").toString());

        assertThat(Program.start(dir, command).awaitSuccess()).isEqualTo("calibrate\n");
    }
}
