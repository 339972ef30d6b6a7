package io.hedgerow.cli.log;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** One entry of the log. Text from a client or a peer can neither end it nor pass for another. */
record LogLine(
        Instant time,
        Level level,
        String logger,
        String message,
        @Nullable Throwable failure) {
    private static final DateTimeFormatter LOCAL_TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneId.systemDefault());

    /** A stack trace follows on lines of its own, which are indented. */
    String text() {
        String head = LOCAL_TIME.format(time) + " " + level + " " + shortName() + " - " + visible(message) + "\n";
        if (failure == null) return head;
        return head
                + trace(failure)
                        .lines()
                        .map(line -> "\t" + visible(line) + "\n")
                        .collect(Collectors.joining());
    }

    /** With the keys of etcd's log. */
    String json() {
        return "{\"level\":\"" + level.name().toLowerCase(Locale.ROOT) + "\"" + field("ts", time.toString())
                + field("logger", shortName()) + field("msg", message)
                + (failure == null ? "" : field("error", failure.toString()) + field("stacktrace", trace(failure)))
                + "}\n";
    }

    private String shortName() {
        return logger.substring(logger.lastIndexOf('.') + 1);
    }

    private static String field(String key, String value) {
        return ",\"" + key + "\":\""
                + new String(JsonStringEncoder.getInstance().quoteAsString(value)) + "\"";
    }

    private static String trace(Throwable failure) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        return trace.toString();
    }

    private static String visible(String text) {
        StringBuilder shown = new StringBuilder(text.length());
        for (int index = 0; index < text.length(); index++) {
            char next = text.charAt(index);
            if (next == '\t' || !Character.isISOControl(next)) shown.append(next);
            else if (next == '\n') shown.append("\\n");
            else shown.append("\\x").append(HexFormat.of().toHexDigits((byte) next));
        }
        return shown.toString();
    }
}
