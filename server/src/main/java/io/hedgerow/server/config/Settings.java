package io.hedgerow.server.config;

import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The three sources of settings merged, and their values read with errors that name the setting. Empty means unset. */
public final class Settings {
    /** What etcd put before the names of some flags, until its release 3.6. */
    public static final String EXPERIMENTAL = "experimental-";

    private static final String VARIABLE_PREFIX = "ETCD_";
    private static final Pattern TIME_PART = Pattern.compile("\\G([0-9]{1,19}(?:\\.[0-9]{1,9})?)(ns|us|ms|s|m|h)");
    private static final Map<String, TimeUnit> UNITS = Map.of(
            "ns",
            TimeUnit.NANOSECONDS,
            "us",
            TimeUnit.MICROSECONDS,
            "ms",
            TimeUnit.MILLISECONDS,
            "s",
            TimeUnit.SECONDS,
            "m",
            TimeUnit.MINUTES,
            "h",
            TimeUnit.HOURS);
    private static final Map<String, Flag> FLAGS =
            Stream.of(Flag.values()).collect(Collectors.toMap(Flag::key, flag -> flag));

    private record Value(String text, String source) {}

    private final Map<String, Value> values = new TreeMap<>();
    private final List<String> notices = new ArrayList<>();

    private Settings() {}

    /**
     * Merges flags, the environment, and the file that either names.
     *
     * @param flags by name, without the leading dashes
     */
    public static Settings of(Map<String, String> flags, Map<String, String> environment) {
        Settings settings = new Settings();
        new TreeMap<>(environment).forEach((variable, value) -> {
            if (!variable.startsWith(VARIABLE_PREFIX)) return;
            String key = variable.substring(VARIABLE_PREFIX.length())
                    .toLowerCase(Locale.ROOT)
                    .replace('_', '-');
            if (!settings.set(key, value, variable)) settings.notice(variable + " is not a setting, and is ignored");
        });
        flags.forEach((key, value) -> settings.require(key, value, "--" + key));
        settings.path(Flag.CONFIG_FILE)
                .ifPresent(file -> ConfigFile.read(file)
                        .forEach((key, value) -> settings.require(key, value, key + " in " + file)));
        return settings;
    }

    private void require(String key, String value, String source) {
        if (!set(key, value, source)) throw new ConfigException(source + " is not a setting");
    }

    private boolean set(String written, String value, String source) {
        String key = written.startsWith(EXPERIMENTAL) ? written.substring(EXPERIMENTAL.length()) : written;
        String text = value.strip();
        Optional<String> refusal = ForeignFlags.refusal(key, text);
        if (refusal.isPresent()) throw new ConfigException(source + " is not supported: " + refusal.get());
        if (!FLAGS.containsKey(key) && !ForeignFlags.keys().contains(key)) return false;
        if (text.isEmpty()) return true;
        if (ForeignFlags.isIgnored(key)) notice(source + " means nothing to Hedgerow, and is ignored");
        Value old = values.put(key, new Value(text, source));
        if (old != null && !old.text().equals(text)) notice(source + " overrides " + old.source());
        return true;
    }

    void notice(String text) {
        notices.add(text);
    }

    List<String> notices() {
        return List.copyOf(notices);
    }

    Optional<String> text(Flag flag) {
        return Optional.ofNullable(values.get(flag.key())).map(Value::text);
    }

    Optional<Path> path(Flag flag) {
        return text(flag).map(Path::of);
    }

    List<String> list(Flag flag) {
        return Stream.of(text(flag).orElse("").split(","))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** One of the choices, of which the first is the default. */
    String choice(Flag flag, String... choices) {
        String value = text(flag).orElse(choices[0]);
        return Stream.of(choices)
                .filter(value::equalsIgnoreCase)
                .findAny()
                .orElseThrow(() -> wrong(flag, "expected one of " + String.join(", ", choices)));
    }

    boolean isOn(Flag flag) {
        return Set.of("true", "1", "yes", "on")
                .contains(choice(flag, "false", "true", "0", "1", "no", "yes", "off", "on"));
    }

    /** A whole number up to a bound. As in etcd, zero asks for the default. */
    long number(Flag flag, long fallback, long most) {
        String value = text(flag).orElse("0");
        if (!value.matches("[0-9]{1,18}") || Long.parseLong(value) > most) {
            throw wrong(flag, "expected a whole number from 0 to " + most);
        }
        return Long.parseLong(value) == 0 ? fallback : Long.parseLong(value);
    }

    /** A time such as {@code 1h30m}, or a bare number of the given unit. */
    Optional<Duration> time(Flag flag, TimeUnit bareUnit) {
        return text(flag)
                .map(value -> value.matches("[0-9]{1,18}")
                        ? Duration.ofNanos(bareUnit.toNanos(Long.parseLong(value)))
                        : timeWithUnit(flag, value));
    }

    Duration timeWithUnit(Flag flag, String text) {
        BigDecimal nanos = BigDecimal.ZERO;
        int end = 0;
        for (Matcher part = TIME_PART.matcher(text); part.find(); end = part.end()) {
            long unit = Objects.requireNonNull(UNITS.get(part.group(2))).toNanos(1);
            nanos = nanos.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
        }
        if (end < text.length()) throw wrong(flag, "expected a time such as 500ms, 30s or 1h30m");
        return Duration.ofNanos(nanos.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
    }

    List<Url> urls(Flag flag) {
        return list(flag).stream().map(text -> url(flag, text)).toList();
    }

    Url url(Flag flag, String text) {
        try {
            URI url = new URI(text);
            boolean web = "http".equals(url.getScheme()) || "https".equals(url.getScheme());
            if (web
                    && url.getHost() != null
                    && url.getPort() > 0
                    && url.getPort() <= 0xffff
                    && url.getPath().matches("/?")) {
                return new Url(url.getScheme().equals("https"), url.getHost(), url.getPort());
            }
        } catch (URISyntaxException malformed) {
            throw wrong(flag, "'" + text + "' is not a URL: " + malformed.getReason());
        }
        throw wrong(flag, "'" + text + "' is not of the form http://HOST:PORT or https://HOST:PORT");
    }

    ConfigException wrong(Flag flag, String cause) {
        Value value = values.get(flag.key());
        return new ConfigException(
                (value == null ? flag.toString() : value.source() + " is '" + value.text() + "'") + ": " + cause);
    }
}
