package io.hedgerow.examples.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The job queue, built as a user would build it: by a Maven of its own, on the installed jars. */
record Releases(Path first, Path second, Path onBoot4) {
    static final Path PROJECT = Path.of("job-queue");

    private static final String OLDEST_BOOT = "3.3.5";
    private static final String USUAL_BOOT = "3.5.7";
    private static final String BOOT_4 = "4.0.0";

    /** The first release is the example without its command of version 2, on the oldest Spring Boot. */
    static Releases build(Path dir) throws IOException {
        Path first = copy(dir.resolve("first"), OLDEST_BOOT);
        Path sources = first.resolve("src/main/java/org/example/jobs");
        edit(sources.resolve("JobQueue.java"), "(?s)    @Since\\(2\\).*?\n    }\n", "");
        edit(sources.resolve("JobApi.java"), "(?s)    @DeleteMapping.*?\n    }\n", "");
        Path second = copy(dir.resolve("second"), USUAL_BOOT);
        Path onBoot4 = copy(dir.resolve("boot4"), BOOT_4);
        Files.writeString(dir.resolve("pom.xml"), """
                <project>
                  <modelVersion>4.0.0</modelVersion>
                  <groupId>org.example</groupId><artifactId>all</artifactId><version>1</version><packaging>pom</packaging>
                  <modules><module>first</module><module>second</module><module>boot4</module></modules>
                </project>
                """);
        runMaven(dir);
        String jar = "target/job-queue.jar";
        return new Releases(first.resolve(jar), second.resolve(jar), onBoot4.resolve(jar));
    }

    private static void runMaven(Path dir) {
        List<String> command = List.of(
                Path.of(System.getProperty("mavenHome"), "bin", "mvn").toString(),
                "-B",
                "-q",
                "-Dmaven.repo.local=" + System.getProperty("installedJars"),
                "-Dhedgerow.version=" + System.getProperty("version"),
                "package");
        try (Program maven = Program.start(dir, Map.of("MAVEN_OPTS", String.join(" ", Service.QUICK_START)), command)) {
            // Downloads may take longer than a program is usually given.
            await().atMost(Duration.ofMinutes(10)).until(() -> !maven.isAlive());
            maven.awaitSuccess();
        }
    }

    private static Path copy(Path target, String boot) throws IOException {
        try (Stream<Path> files = Files.walk(PROJECT.resolve("src"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = target.resolve(PROJECT.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
        Path pom = Files.copy(PROJECT.resolve("pom.xml"), target.resolve("pom.xml"));
        edit(pom, Pattern.quote("<version>" + USUAL_BOOT + "<"), "<version>" + boot + "<");
        edit(pom, "<artifactId>job-queue<", "<artifactId>job-queue-" + target.getFileName() + "<");
        // What the outer build has downloaded is taken from there.
        String outer = "<id>outer</id><url>"
                + Path.of(System.getProperty("outerRepository")).toUri()
                + "</url><releases><checksumPolicy>ignore</checksumPolicy></releases>";
        edit(
                pom,
                "</project>",
                "<repositories><repository>" + outer + "</repository></repositories>"
                        + "<pluginRepositories><pluginRepository>" + outer
                        + "</pluginRepository></pluginRepositories></project>");
        return target;
    }

    private static void edit(Path file, String pattern, String replacement) throws IOException {
        String text = Files.readString(file);
        assertThat(text).containsPattern(pattern);
        Files.writeString(file, text.replaceFirst(pattern, Matcher.quoteReplacement(replacement)));
    }
}
