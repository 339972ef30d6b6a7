package io.hedgerow.planner;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * The table in a CSV file, without the titles and blank rows around it. The delimiter and the header are found
 * together: they are the ones under which the most rows begin with a name from the header.
 */
record Sheet(char delimiter, Row header, List<Row> rows) {
    private static final int MAX_TITLE_ROWS = 50;
    private static final int MAX_ROWS = 2 * RoundTrips.MAX_SITES;

    record Row(long line, List<String> cells) {
        String cell(int column) {
            return column < cells.size() ? cells.get(column) : "";
        }

        /** The first column that holds anything; the row's length if none does. */
        int start() {
            return (int) cells.stream()
                    .takeWhile(cell -> SiteNames.key(cell).isEmpty())
                    .count();
        }

        String label() {
            return cell(start());
        }
    }

    static Sheet parse(String text) {
        Sheet best = null;
        long mostMatches = 0;
        for (char delimiter : new char[] {',', ';', '\t'}) {
            List<Row> rows = split(text, delimiter);
            List<String> labels =
                    rows.stream().map(row -> SiteNames.key(row.label())).toList();
            for (int at = 0; at < Math.min(rows.size(), MAX_TITLE_ROWS + 1); at++) {
                Set<String> names = rows.get(at).cells().stream()
                        .skip(1)
                        .filter(cell -> !MillisCells.isNumber(cell))
                        .map(SiteNames::key)
                        .collect(Collectors.toSet());
                long matches =
                        labels.stream().skip(at + 1L).filter(names::contains).count();
                if (matches > mostMatches) {
                    mostMatches = matches;
                    best = new Sheet(delimiter, rows.get(at), rows.subList(at + 1, rows.size()));
                }
            }
        }
        if (best == null) {
            throw new IllegalArgumentException(
                    "no matrix found: expected a header that names the sites (not by numbers), then a row for"
                            + " each that starts with its name, with commas, semicolons or tabs between cells");
        }
        return best;
    }

    private static List<Row> split(String text, char delimiter) {
        // Lenient about quotes, since each wrong delimiter is tried too. A mangled cell fails later, with its place.
        CSVFormat format = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(delimiter)
                .setIgnoreSurroundingSpaces(true)
                .setTrailingData(true)
                .setLenientEof(true)
                .get();
        List<Row> rows = new ArrayList<>();
        try (CSVParser parser = CSVParser.parse(text, format)) {
            for (CSVRecord record : parser) {
                Row row = new Row(parser.getCurrentLineNumber(), record.toList());
                if (!row.label().isEmpty()) {
                    rows.add(row);
                }
                if (rows.size() > MAX_ROWS) {
                    throw new IllegalArgumentException(
                            "too many rows: the limit is " + RoundTrips.MAX_SITES + " sites");
                }
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return rows;
    }
}
