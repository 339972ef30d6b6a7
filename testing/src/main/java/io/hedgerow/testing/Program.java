package io.hedgerow.testing;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** A process that a test started. Its output goes to files, and closing it kills it. */
public final class Program implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final long POLL_MILLIS = 50;

    private final List<String> command;
    private final Process process;
    private final Path out;
    private final Path err;

    private Program(Path workDir, Map<String, String> variables, List<String> command) throws IOException {
        this.command = command;
        out = Files.createTempFile(workDir, "out", ".log");
        err = Files.createTempFile(workDir, "err", ".log");
        ProcessBuilder builder = new ProcessBuilder(command).directory(workDir.toFile());
        builder.environment()
                .keySet()
                .removeIf(name ->
                        name.startsWith("ETCD") || name.toLowerCase(Locale.ROOT).endsWith("_proxy"));
        builder.environment().putAll(variables);
        process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    }

    public static Program start(Path workDir, List<String> command) {
        return start(workDir, Map.of(), command);
    }

    public static Program start(Path workDir, Map<String, String> variables, List<String> command) {
        try {
            return new Program(workDir, variables, command);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Starts etcdctl against some endpoints. */
    public static Program etcdctl(Path workDir, String endpoints, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(find("etcdctl"), "--endpoints", endpoints, "--dial-timeout=30s", "--command-timeout=30s"));
        command.addAll(List.of(arguments));
        return start(workDir, command);
    }

    /** The path of an outside program. */
    public static String find(String name) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> missing(name))
                .toString();
    }

    /** What skips a test that needs something absent, or fails it where CI is true. */
    public static RuntimeException missing(String what) {
        String reason = what + " is not installed";
        return "true".equals(System.getenv("CI"))
                ? new IllegalStateException(reason)
                : new TestAbortedException(reason);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public String output() {
        return read(out);
    }

    public String errors() {
        return read(err);
    }

    /** Gives the program all of its standard input. */
    public Program feed(byte[] input) throws IOException {
        try (OutputStream in = process.getOutputStream()) {
            in.write(input);
        }
        return this;
    }

    /** Waits until the program has printed some text, on either stream. */
    public Program awaitText(String text) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        boolean over = false;
        while (!output().contains(text) && !errors().contains(text)) {
            if (over) throw new AssertionError("'" + text + "' was never printed by " + this);
            over = endsWithin(POLL_MILLIS) || System.nanoTime() > deadline;
        }
        return this;
    }

    public int awaitExit() {
        if (endsWithin(PATIENCE.toMillis())) return process.exitValue();
        close();
        throw new AssertionError("gave up waiting for " + this);
    }

    /** Waits for the program to succeed, and returns its output. */
    public String awaitSuccess() {
        if (awaitExit() != 0) throw new AssertionError("exit code " + process.exitValue() + " from " + this);
        return output();
    }

    /** Sends a signal such as STOP, CONT or INT. */
    public void signal(String name) {
        start(Objects.requireNonNull(out.getParent()), List.of("sh", "-c", "kill -" + name + " " + pid()))
                .awaitSuccess();
    }

    /** Sends SIGKILL, and returns at once. */
    public void kill() {
        process.destroyForcibly();
    }

    @Override
    public void close() {
        List<ProcessHandle> children = process.descendants().toList();
        kill();
        children.forEach(ProcessHandle::destroyForcibly);
        endsWithin(PATIENCE.toMillis());
    }

    @Override
    public String toString() {
        return String.join(" ", command) + "\n" + tail(output()) + tail(errors());
    }

    private boolean endsWithin(long millis) {
        try {
            return process.waitFor(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new AssertionError(interrupted);
        }
    }

    private static String tail(String text) {
        return text.substring(Math.max(0, text.length() - 4000));
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
