package io.hedgerow.planner;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A table of round trips as it was published, in which some sites may be only partly measured. An empty cell or a zero
 * between two sites is no measurement. Immutable.
 */
public final class LatencyTable {
    /** Fewer sites than this survive no failure, so the gap in the table is then the thing to tell the user. */
    private static final int FEWEST_WORTH_KEEPING = 3;

    private static final int MOST_NAMED = 3;

    /**
     * Sites to plan with.
     *
     * @param leftOut a sentence for each site or pair that was passed over, with the reason
     */
    public record Selection(List<String> sites, List<String> leftOut) {}

    private final RoundTrips trips;
    private final Map<String, String> oneSided;

    LatencyTable(RoundTrips trips, Map<String, String> oneSided) {
        this.trips = trips;
        this.oneSided = oneSided;
    }

    /**
     * Reads a CSV or Markdown table that names the sites in a header and again in each row.
     *
     * @throws IOException if the file cannot be read or is not such a table; the message names the place and the cause
     */
    public static LatencyTable read(Path file) throws IOException {
        return read(file, false);
    }

    /** Reads standard deviations, laid out in the same way. Here a zero is a figure like any other. */
    public static RoundTrips readJitter(Path file) throws IOException {
        return read(file, true).trips;
    }

    private static LatencyTable read(Path file, boolean zeroIsAFigure) throws IOException {
        String text = TextFiles.read(file);
        try {
            return MatrixReader.read(Sheet.parse(text), zeroIsAFigure);
        } catch (IllegalArgumentException wrong) {
            throw new IOException(file + ": " + wrong.getMessage(), wrong);
        }
    }

    /** Every site that the table names, measured or not. */
    public RoundTrips trips() {
        return trips;
    }

    RoundTrips whole() {
        refuseOneSided();
        return trips.complete();
    }

    private void refuseOneSided() {
        if (oneSided.isEmpty()) return;
        throw new IllegalArgumentException(oneSided.entrySet().stream()
                .limit(MOST_NAMED)
                .map(site -> "site '" + site.getKey() + "' " + site.getValue())
                .collect(Collectors.joining(", and ")));
    }

    /**
     * The sites that have both a row and a column, whatever gaps lie between them.
     *
     * @throws IllegalArgumentException if leaving out the others leaves fewer than three
     */
    public Selection listed() {
        if (trips.size() - oneSided.size() < FEWEST_WORTH_KEEPING) refuseOneSided();
        List<String> leftOut = new ArrayList<>();
        oneSided.forEach((site, shape) -> leftOut.add(site + " is left out: it " + shape + "."));
        return new Selection(
                trips.sites().stream()
                        .filter(site -> !oneSided.containsKey(site))
                        .toList(),
                leftOut);
    }

    /** Keeps every candidate, and says of each that has gaps that no plan can use those pairs. */
    public Selection notingGaps(Selection candidates) {
        List<Integer> all = indexes(candidates);
        List<String> leftOut = new ArrayList<>(candidates.leftOut());
        for (int site : all) {
            List<Integer> gaps = gaps(site, all.subList(0, all.indexOf(site)));
            if (gaps.isEmpty()) continue;
            leftOut.add("Sets that pair " + name(site) + " with " + list(gaps)
                    + " are left out: no round trip is measured.");
        }
        return new Selection(candidates.sites(), leftOut);
    }

    /**
     * Drops the site with the most gaps, again and again, until every pair of the rest is measured.
     *
     * @throws IllegalArgumentException if that would leave fewer than three sites; the message names a gap
     */
    public Selection withoutGaps(Selection candidates) {
        List<Integer> kept = new ArrayList<>(indexes(candidates));
        List<String> leftOut = new ArrayList<>(candidates.leftOut());
        while (true) {
            int worst = Collections.max(
                    kept,
                    Comparator.comparing((Integer site) -> gaps(site, kept).size())
                            .thenComparing(site -> site));
            List<Integer> gaps = gaps(worst, kept);
            if (gaps.isEmpty())
                return new Selection(kept.stream().map(this::name).toList(), leftOut);
            if (kept.size() <= FEWEST_WORTH_KEEPING) trips.requireMeasured(gaps.get(0), worst);
            leftOut.add(name(worst) + " is left out: it has no measured round trip to " + list(gaps) + ".");
            kept.remove(Integer.valueOf(worst));
        }
    }

    private List<Integer> indexes(Selection selection) {
        return trips.select(selection.sites()).sites().stream()
                .map(trips::indexOf)
                .toList();
    }

    private String list(List<Integer> sites) {
        String named = sites.stream().limit(MOST_NAMED).map(this::name).collect(Collectors.joining(", "));
        return sites.size() > MOST_NAMED ? named + " or " + (sites.size() - MOST_NAMED) + " more" : named;
    }

    private List<Integer> gaps(int site, List<Integer> among) {
        return among.stream().filter(other -> !trips.measured(site, other)).toList();
    }

    private String name(int site) {
        return trips.sites().get(site);
    }
}
