package io.hedgerow.planner;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;

/**
 * Mean round-trip times between named sites, in milliseconds. The diagonal is the round trip within a site. The two
 * directions of a pair may differ, and a detour may be shorter than the direct route: both are kept as given.
 *
 * <p>Those of a {@link LatencyTable} may have pairs that are not {@linkplain #measured measured}.
 *
 * <p>Immutable. Names are matched without regard to letter case or spaces.
 */
public final class RoundTrips {
    public static final int MAX_SITES = 500;
    public static final int MAX_MILLIS = 10_000;

    private static final Pattern FORMULA = Pattern.compile("\\s*[=+@-]");

    private final SiteNames names = new SiteNames();
    private final double[][] millis;

    /** Gives the round trip between two sites, by index. */
    @FunctionalInterface
    public interface Source {
        double millis(int from, int to);
    }

    private RoundTrips(List<String> sites, Source source, boolean partial) {
        if (sites.isEmpty() || sites.size() > MAX_SITES) {
            throw new IllegalArgumentException("give 1 to " + MAX_SITES + " sites, not " + sites.size());
        }
        sites.forEach(names::add);
        millis = new double[sites.size()][sites.size()];
        for (int from = 0; from < millis.length; from++) {
            for (int to = 0; to < millis.length; to++) {
                double value = source.millis(from, to);
                if (!(value >= 0 && value <= MAX_MILLIS) && !(partial && Double.isNaN(value))) {
                    throw new IllegalArgumentException("the round trip from " + sites.get(from) + " to " + sites.get(to)
                            + " must be 0 to " + MAX_MILLIS + " ms, not " + value);
                }
                millis[from][to] = value;
            }
        }
    }

    public static RoundTrips of(List<String> sites, Source source) {
        return new RoundTrips(sites, source, false);
    }

    /** The source gives NaN for a pair that is not measured. */
    static RoundTrips partial(List<String> sites, Source source) {
        return new RoundTrips(sites, source, true);
    }

    /**
     * Reads a CSV or Markdown table that names the sites in a header and again in each row, and measures every pair.
     * {@link LatencyTable} reads one that is only partly measured.
     *
     * @throws IOException if the file cannot be read or is not such a matrix; the message names the place and the cause
     */
    public static RoundTrips read(Path file) throws IOException {
        LatencyTable table = LatencyTable.read(file);
        try {
            return table.whole();
        } catch (IllegalArgumentException wrong) {
            throw new IOException(file + ": " + wrong.getMessage(), wrong);
        }
    }

    /** The name, with "site " before it if {@link #read} would take it for a number, or a spreadsheet for a formula. */
    public static String siteName(String name) {
        return MillisCells.isNumber(name) || FORMULA.matcher(name).lookingAt() ? "site " + name : name;
    }

    /** The matrix as {@link #read} reads it, to the microsecond, with each site under its {@link #siteName}. */
    public String csv() {
        List<String> labels = sites().stream().map(RoundTrips::siteName).toList();
        StringBuilder text = new StringBuilder(line("ms", labels.stream()));
        for (int from = 0; from < size(); from++) {
            text.append(line(labels.get(from), Arrays.stream(millis[from]).mapToObj(RoundTrips::cell)));
        }
        return text.toString();
    }

    private static String cell(double trip) {
        return Double.isNaN(trip) ? "" : String.format(Locale.ROOT, "%.3f", trip);
    }

    private static String line(String first, Stream<String> rest) {
        return CSVFormat.DEFAULT.format(Stream.concat(Stream.of(first), rest).toArray()) + "\n";
    }

    public List<String> sites() {
        return names.list();
    }

    public int size() {
        return millis.length;
    }

    public boolean measured(int from, int to) {
        return !Double.isNaN(millis[from][to]);
    }

    /** Throws an {@link IllegalArgumentException} that names the pair, if it is not measured. */
    public double millis(int from, int to) {
        requireMeasured(from, to);
        return millis[from][to];
    }

    /** Returns this matrix, or throws an {@link IllegalArgumentException} that names a pair that is not measured. */
    public RoundTrips complete() {
        for (int from = 0; from < size(); from++) {
            for (int to = 0; to < size(); to++) requireMeasured(from, to);
        }
        return this;
    }

    void requireMeasured(int from, int to) {
        if (measured(from, to)) return;
        throw new IllegalArgumentException("the round trip between '" + sites().get(from) + "' and '" + sites().get(to)
                + "' is missing: its cells are empty or zero");
    }

    /** Finds a site, or throws an {@link IllegalArgumentException} that suggests the nearest name. */
    public int indexOf(String site) {
        return names.indexOf(site);
    }

    /** The matrix of just these sites, in this order. An unknown or repeated one is refused. */
    public RoundTrips select(List<String> sites) {
        int[] chosen = sites.stream().mapToInt(this::indexOf).toArray();
        return partial(
                Arrays.stream(chosen).mapToObj(sites()::get).toList(), (from, to) -> millis[chosen[from]][chosen[to]]);
    }
}
