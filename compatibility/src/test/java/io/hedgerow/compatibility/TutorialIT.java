package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the tutorial on the installed jars: saves its files, runs its commands, and expects what it shows. */
@Tag("thorough")
class TutorialIT {
    private static final Pattern FILE = Pattern.compile("(?ms)^`([^`\n]+)`:\n\n```\\w+\n(.*?)^```");
    private static final Pattern STEP = Pattern.compile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?");

    @TempDir
    Path dir;

    @Test
    void itWorksAsWritten() throws IOException {
        Program.find("curl");
        String page = Manual.withFreePorts("tutorial.md");
        for (MatchResult file : FILE.matcher(page).results().toList()) {
            Path path = dir.resolve(file.group(1));
            Files.createDirectories(path.getParent());
            Files.writeString(path, file.group(2));
        }
        List<MatchResult> steps = STEP.matcher(page).results().toList();
        assertThat(steps).filteredOn(step -> step.group(2) != null).hasSize(4);
        try (Shell shell = new Shell(dir, Map.of("MAVEN_OPTS", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"))) {
            useTheInstalledJars(shell);
            for (MatchResult step : steps) {
                String printed = shell.run(step.group(1));
                if (step.group(2) != null)
                    assertThat(printed.strip()).isEqualTo(step.group(2).strip());
            }
        }
        assertThat(dir.resolve("target/surefire-reports/boxoffice.SeatsTest.txt"))
                .content()
                .contains("Tests run: 2, Failures: 0, Errors: 0");
    }

    private void useTheInstalledJars(Shell shell) throws IOException {
        String outer = Path.of(System.getProperty("localRepository")).toUri().toString();
        String settings = Files.readString(Path.of("src/it/settings.xml")).replace("@localRepositoryUrl@", outer);
        Files.writeString(dir.resolve("settings.xml"), settings);
        shell.run("mvn() { command mvn -B -s settings.xml '-Dmaven.repo.local=%s' \"$@\"; }"
                .formatted(Path.of("target", "repository").toAbsolutePath()));
    }
}
