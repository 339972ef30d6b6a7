package io.hedgerow.compatibility;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.hedgerow.testing.Program;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A release's runnable jar, which holds the command and the library. */
record Release(Path jar) {
    static final Release CURRENT = new Release(Path.of("..", "cli", "target", "hedgerow.jar"));

    /** Release 1.0.0. */
    private static final String PREVIOUS_COMMIT = "711621ede1a1fe69dcbdc28b6ea1a41a62161cb4";

    private static final long BUILD_MINUTES = 10;

    /** The jar that the property {@code previous.jar} names, or else one built from this repository's history, once. */
    static Release previous(Path scratch) throws IOException, InterruptedException {
        String given = System.getProperty("previous.jar");
        if (given != null) return new Release(Path.of(given).toRealPath());
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
        Path jar = Path.of(cache, "hedgerow", "releases", PREVIOUS_COMMIT + ".jar");
        Files.createDirectories(jar.getParent());
        try (FileChannel turn = FileChannel.open(jar.resolveSibling("lock"), CREATE, WRITE)) {
            turn.lock(); // another test's JVM may be building it
            if (!Files.exists(jar)) {
                // An interrupted copy must not pass for the jar next time.
                Path part = jar.resolveSibling("release.part");
                Files.copy(build(scratch), part, StandardCopyOption.REPLACE_EXISTING);
                Files.move(part, jar, StandardCopyOption.ATOMIC_MOVE);
            }
        }
        return new Release(jar);
    }

    private static Path build(Path scratch) throws IOException, InterruptedException {
        String root = Path.of("..").toRealPath().toString();
        String sources = scratch.resolve("sources.tar").toString();
        List<String> archive = List.of(Program.find("git"), "-C", root, "archive", "-o", sources, PREVIOUS_COMMIT);
        if (Program.start(scratch, archive).awaitExit() != 0)
            throw Program.missing("release 1.0.0 (give -Dprevious.jar, or fetch commit " + PREVIOUS_COMMIT + ")");
        Program.start(scratch, List.of(Program.find("tar"), "xf", sources)).awaitSuccess();

        Path log = scratch.resolve("build.log");
        Process maven = new ProcessBuilder(
                        Program.find("mvn"), "-B", "-q", "-Dquick", "-DskipTests", "-pl", "cli", "-am", "package")
                .directory(scratch.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            if (!maven.waitFor(BUILD_MINUTES, TimeUnit.MINUTES) || maven.exitValue() != 0)
                throw new IOException("release 1.0.0 did not build:\n" + Files.readString(log));
        } finally {
            maven.descendants().forEach(ProcessHandle::destroyForcibly);
            maven.destroyForcibly();
        }
        return scratch.resolve("cli/target/hedgerow.jar");
    }

    /** Starts the command. */
    Program hedgerow(Path workDir, String... arguments) {
        return java(workDir, List.of("-jar", jar.toAbsolutePath().toString()), arguments);
    }

    /** Starts a program of these tests on this release's library. */
    Program run(Path workDir, Class<?> main, String... arguments) {
        String classes = jar.toAbsolutePath()
                + File.pathSeparator
                + Path.of("target", "test-classes").toAbsolutePath();
        return java(workDir, List.of("-cp", classes, main.getName()), arguments);
    }

    private static Program java(Path workDir, List<String> what, String... arguments) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command =
                new ArrayList<>(List.of(java, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx384m"));
        command.addAll(what);
        command.addAll(List.of(arguments));
        return Program.start(workDir, command);
    }
}
