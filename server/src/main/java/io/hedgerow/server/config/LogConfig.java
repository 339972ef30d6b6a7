package io.hedgerow.server.config;

import java.util.List;
import java.util.Optional;
import org.slf4j.event.Level;

/**
 * What a member logs, and where.
 *
 * @param level empty unless the operator chose one
 * @param outputs each is {@link #STDERR}, {@link #STDOUT} or the path of a file; there is at least one
 */
public record LogConfig(Optional<Level> level, boolean json, List<String> outputs) {
    public static final String STDERR = "stderr";
    public static final String STDOUT = "stdout";

    static LogConfig read(Settings settings) {
        // Under systemd, standard error leads to the journal.
        List<String> outputs = settings.list(Flag.LOG_OUTPUTS).stream()
                .map(output -> output.equals("default") || output.equals("systemd/journal") ? STDERR : output)
                .distinct()
                .toList();
        return new LogConfig(
                settings.text(Flag.LOG_LEVEL).map(chosen -> level(settings)),
                settings.choice(Flag.LOG_FORMAT, "console", "json").equals("json"),
                outputs.isEmpty() ? List.of(STDERR) : outputs);
    }

    private static Level level(Settings settings) {
        return switch (settings.choice(
                Flag.LOG_LEVEL, "info", "debug", "warn", "warning", "error", "dpanic", "panic", "fatal")) {
            case "debug" -> Level.DEBUG;
            case "info" -> Level.INFO;
            case "warn", "warning" -> Level.WARN;
            default -> Level.ERROR;
        };
    }
}
