package io.hedgerow.server.config;

import io.hedgerow.server.http.HostAndPort;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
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
    private static final Pattern TIME_PART =
            Pattern.compile("\\G([0-9]{0,19}\\.[0-9]{1,9}|[0-9]{1,19})(ns|us|\u00b5s|ms|s|m|h)");
    private static final Map<String, TimeUnit> UNITS = Map.of(
            "ns",
            TimeUnit.NANOSECONDS,
            "us",
            TimeUnit.MICROSECONDS,
            "\u00b5s",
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
        settings.path(Flag.CONFIG_FILE).ifPresent(settings::readFile);
        settings.values.forEach(settings::refuseIfUnsupported);
        return settings;
    }

    private void readFile(Path file) {
        Map<String, String> written = ConfigFile.read(file);
        if (written.isEmpty()) notice("the configuration file " + file + " holds no setting");
        written.forEach((key, value) -> require(key, value, key + " in " + file));
    }

    private void refuseIfUnsupported(String key, Value value) {
        ForeignFlags.refusal(key, value.text()).ifPresent(reason -> {
            Flag overruler = ForeignFlags.overrulerOf(key)
                    .filter(flag -> text(flag).isPresent())
                    .orElseThrow(() -> new ConfigException(value.source() + " is not supported: " + reason));
            notice(value.source() + " is ignored, since there is " + overruler);
        });
    }

    private void require(String key, String value, String source) {
        if (!set(key, value, source)) throw new ConfigException(source + " is not a setting");
    }

    private boolean set(String written, String value, String source) {
        String key = written.startsWith(EXPERIMENTAL) ? written.substring(EXPERIMENTAL.length()) : written;
        String text = value.strip();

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
        try {
            return text(flag).map(Path::of);
        } catch (InvalidPathException unusable) {
            throw wrong(flag, "it is not a path: " + unusable.getReason());
        }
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
        return Set.of("true", "t", "1", "yes", "on")
                .contains(choice(flag, "false", "true", "f", "t", "0", "1", "no", "yes", "off", "on"));
    }

    /** A whole number up to a bound. As in etcd, zero asks for the default. */
    long number(Flag flag, long fallback, long most) {
        long number = signedNumber(flag);
        if (number < 0 || number > most) throw wrong(flag, "expected a whole number from 0 to " + most);
        return number == 0 ? fallback : number;
    }

    /** The same, where etcd takes more than can be done here: a larger number counts as the bound. */
    int cappedNumber(Flag flag, int fallback, int most) {
        long number = number(flag, fallback, Long.MAX_VALUE);
        if (number > most) notice(flag + " is above the limit, so it is " + most);
        return (int) Math.min(number, most);
    }

    /** Zero if unset. Go also reads {@code 0x10} and {@code 1_000}, and templates write large numbers as {@code 8e+09}. */
    long signedNumber(Flag flag) {
        String digits = text(flag).orElse("0").replace("_", "");
        try {
            return digits.matches("0[xX].*") ? Long.decode(digits) : new BigDecimal(digits).longValueExact();
        } catch (NumberFormatException | ArithmeticException notWhole) {
            throw wrong(flag, "expected a whole number, with no unit, up to " + Long.MAX_VALUE);
        }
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
        return list(flag).stream().map(text -> url(flag, text)).distinct().toList();
    }

    Url url(Flag flag, String text) {
        if (text.matches("unixs?:.*")) throw wrong(flag, "Unix sockets are not served: use http://127.0.0.1:PORT");
        try {
            URI url = new URI(text);
            String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
            return HostAndPort.of(url)
                    .filter(place -> scheme.matches("https?")
                            && place.port() > 0
                            && url.getPath().matches("/?"))
                    .map(place -> new Url(scheme.equals("https"), place.host(), place.port()))
                    .orElseThrow(() ->
                            wrong(flag, "'" + text + "' is not of the form http://HOST:PORT or https://HOST:PORT"));
        } catch (URISyntaxException malformed) {
            throw wrong(flag, "'" + text + "' is not a URL: " + malformed.getReason());
        }
    }

    /** Refuses settings that would have no effect, since their author relies on one. */
    void refuseAny(String need, Flag... flags) {
        for (Flag flag : flags) {
            if (text(flag).isPresent()) throw wrong(flag, "it needs " + need);
        }
    }

    ConfigException wrong(Flag flag, String cause) {
        Value value = values.get(flag.key());
        return new ConfigException(
                (value == null ? flag.toString() : value.source() + " is '" + value.text() + "'") + ": " + cause);
    }
}
