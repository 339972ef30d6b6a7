package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.cli.process.SizedMember;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The logging flags, on real processes. */
class LoggingIT {
    /** It is accepted with a warning. */
    private static final String IDLE_FLAG = "--snapshot-count=5";

    @TempDir
    Path dir;

    @Test
    void jsonGoesToEachOutputAndNowhereElse() throws IOException {
        Path file = Files.writeString(dir.resolve("a.log"), "earlier\n");
        try (SizedMember a = new SizedMember(dir, "a")) {
            a.launch("--log-format=json", "--log-level=debug", "--log-outputs=stdout," + file, IDLE_FLAG);
            a.process().awaitText("has the leader 'a'").signal("TERM");
            a.process().awaitExit();

            assertThat(a.process().errors()).isEmpty();
            assertThat(a.process().output())
                    .contains("\"level\":\"warn\"", "\"level\":\"info\"")
                    .doesNotContain("io.netty");
            assertThat(Files.readAllLines(file))
                    .startsWith("earlier")
                    .containsAll(a.process().output().lines().toList());
            for (String line : a.process().output().lines().toList()) {
                JsonNode entry = new ObjectMapper().readTree(line);
                assertThat(Instant.parse(entry.get("ts").asText())).isBefore(Instant.now());
                assertThat(entry.get("msg").asText()).isNotEmpty();
            }
        }
    }

    @Test
    void theLevelIsTheFlagsOrElseThePropertysAndTheCauseOfAnExitIsLogged() throws IOException {
        Files.createFile(dir.resolve("a"));
        String quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=error";
        assertThat(logOfAFailedStart("--log-level=error"))
                .contains("ERROR Logs - The member has stopped")
                .doesNotContain("WARN");
        assertThat(logOfAFailedStart(quiet)).doesNotContain("WARN");
        assertThat(logOfAFailedStart(quiet, "--log-level=warn")).contains("WARN", "snapshot-count");
    }

    @Test
    void aLogFileThatCannotBeOpenedIsAWrongSetting() {
        try (SizedMember a = new SizedMember(dir, "a").launch("--log-outputs=missing/a.log")) {
            assertThat(a.process().awaitExit()).isEqualTo(2);
            assertThat(a.process().errors()).contains("--log-outputs", "missing/a.log", "No such file");
        }
    }

    private String logOfAFailedStart(String... options) {
        String[] all = Stream.concat(Stream.of(options), Stream.of(IDLE_FLAG, "--log-outputs=stdout"))
                .toArray(String[]::new);
        try (SizedMember a = new SizedMember(dir, "a").launch(all)) {
            assertThat(a.process().awaitExit()).isNotZero();
            return a.process().output();
        }
    }
}
