package io.hedgerow.cli.process;

import io.hedgerow.testing.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the packaged command, with options that make a short-lived JVM start sooner. */
public final class Jar {
    /** Otherwise most full collections leave garbage in place, which a histogram of the heap counts as live. */
    private static final String COMPACT_FULLY = "-XX:MarkSweepDeadRatio=0";

    /** Another release's jar shows whether a test would have caught a fault. */
    private static final Path JAR = Path.of(System.getProperty("hedgerow.jar", "target/hedgerow.jar"));

    private Jar() {}

    public static Program start(Path workDir, String... arguments) {
        return start(workDir, List.of("-XX:TieredStopAtLevel=1", "-Xmx512m", COMPACT_FULLY), List.of(arguments));
    }

    public static Program start(Path workDir, List<String> jvmOptions, List<String> arguments) {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:+UseSerialGC"));
        command.addAll(List.of(
                "-XX:SharedArchiveFile=" + Path.of("target", "hedgerow.jsa").toAbsolutePath(), "-Xlog:cds*=off"));
        command.addAll(jvmOptions);
        command.addAll(List.of("-jar", JAR.toAbsolutePath().toString()));
        command.addAll(arguments);
        return Program.start(workDir, command);
    }
}
