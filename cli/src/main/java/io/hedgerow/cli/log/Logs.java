package io.hedgerow.cli.log;

import io.hedgerow.files.FileErrors;
import io.hedgerow.server.config.ConfigException;
import io.hedgerow.server.config.LogConfig;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** Where the process logs. Until it is configured, that is standard error. */
public final class Logs {
    private static volatile Setup setup = new Setup(Optional.empty(), false, List.of(System.err));

    private record Setup(Optional<Level> level, boolean json, List<PrintStream> outputs) {}

    private Logs() {}

    /** Takes effect only before the first logger is made. */
    public static void install() {
        System.getProperties().putIfAbsent("slf4j.provider", LogProvider.class.getName());
        System.getProperties().putIfAbsent("slf4j.internal.verbosity", "WARN");
    }

    /** Throws a {@link ConfigException} if a file cannot be opened. */
    public static void configure(LogConfig config) {
        setup = new Setup(
                config.level(),
                config.json(),
                config.outputs().stream().map(Logs::open).toList());
    }

    /** Logs why the process ends. The command prints that on standard error too, which is enough for a plain log there. */
    public static void lastWords(Throwable failure) {
        Throwable cause = failure instanceof CompletionException
                ? Objects.requireNonNullElse(failure.getCause(), failure)
                : failure;
        Setup now = setup;
        LogLine line = new LogLine(
                Instant.now(),
                Level.ERROR,
                Logs.class.getName(),
                "The member has stopped: " + FileErrors.describe(cause),
                null);
        print(
                line,
                now.json(),
                now.outputs().stream()
                        .filter(output -> now.json() || !output.equals(System.err))
                        .toList());
    }

    static Optional<Level> chosenLevel() {
        return setup.level();
    }

    static void write(Level level, String logger, String message, @Nullable Throwable failure) {
        Setup now = setup;
        print(new LogLine(Instant.now(), level, logger, message, failure), now.json(), now.outputs());
    }

    /** One write for each entry keeps those of different threads apart. A full disk loses the entry, and stops nothing. */
    private static void print(LogLine line, boolean json, List<PrintStream> outputs) {
        byte[] bytes = (json ? line.json() : line.text()).getBytes(StandardCharsets.UTF_8);
        for (PrintStream output : outputs) {
            output.write(bytes, 0, bytes.length);
            output.flush();
        }
    }

    private static PrintStream open(String output) {
        if (output.equals(LogConfig.STDERR)) return System.err;
        if (output.equals(LogConfig.STDOUT)) return System.out;
        try {
            return new PrintStream(new FileOutputStream(output, true), false, StandardCharsets.UTF_8);
        } catch (FileNotFoundException unwritable) {
            throw new ConfigException("--log-outputs: cannot write to " + unwritable.getMessage());
        }
    }
}
