package io.hedgerow.cli.log;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;

/** Logs from the level that the operator chose, or else from the one that the simple logger's properties give. */
final class NamedLogger extends LegacyAbstractLogger {
    private static final long serialVersionUID = 1;
    private static final String PROPERTIES = "org.slf4j.simpleLogger.";

    private final boolean ours;
    private final int usualThreshold;

    NamedLogger(String name) {
        this.name = name;
        ours = name.startsWith("io.hedgerow.");
        usualThreshold = switch (levelProperty(name).toLowerCase(Locale.ROOT)) {
            case "trace" -> Level.TRACE.toInt();
            case "debug" -> Level.DEBUG.toInt();
            case "warn" -> Level.WARN.toInt();
            case "error" -> Level.ERROR.toInt();
            case "off" -> Integer.MAX_VALUE;
            default -> Level.INFO.toInt();
        };
    }

    private static String levelProperty(String name) {
        if (name.isEmpty()) return System.getProperty(PROPERTIES + "defaultLogLevel", "info");
        String own = System.getProperty(PROPERTIES + "log." + name);
        return own != null ? own : levelProperty(name.substring(0, Math.max(0, name.lastIndexOf('.'))));
    }

    private boolean logs(Level level) {
        Level chosen = Logs.chosenLevel().orElse(null);
        if (chosen == null) return level.toInt() >= usualThreshold;
        // Libraries' debugging would bury the server's.
        return level.toInt() >= chosen.toInt() && (ours || level.toInt() >= Level.INFO.toInt());
    }

    @Override
    public boolean isTraceEnabled() {
        return logs(Level.TRACE);
    }

    @Override
    public boolean isDebugEnabled() {
        return logs(Level.DEBUG);
    }

    @Override
    public boolean isInfoEnabled() {
        return logs(Level.INFO);
    }

    @Override
    public boolean isWarnEnabled() {
        return logs(Level.WARN);
    }

    @Override
    public boolean isErrorEnabled() {
        return logs(Level.ERROR);
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
        return null;
    }

    @Override
    protected void handleNormalizedLoggingCall(
            Level level,
            @Nullable Marker marker,
            @Nullable String pattern,
            Object @Nullable [] arguments,
            @Nullable Throwable failure) {
        Logs.write(level, name, String.valueOf(MessageFormatter.basicArrayFormat(pattern, arguments)), failure);
    }
}
