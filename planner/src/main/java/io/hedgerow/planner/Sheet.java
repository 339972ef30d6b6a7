package io.hedgerow.planner;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * The table in a CSV or Markdown file, without the titles and blank rows around it. The delimiter, the header and the
 * column of the rows' names are found together: they are the ones under which the most rows have a name from the header.
 */
record Sheet(char delimiter, Row header, int labelColumn, List<Row> rows) {
    private static final int MAX_TITLE_ROWS = 50;
    private static final int MAX_ROWS = 2 * RoundTrips.MAX_SITES;
    private static final char MARKDOWN = '|';
    private static final Pattern EMPHASIS = Pattern.compile("^(\\*{1,3}|__|`)(.+)\\1$");

    record Row(long line, List<String> cells) {
        String cell(int column) {
            return column < cells.size() ? cells.get(column) : "";
        }
    }

    String label(Row row) {
        return row.cell(labelColumn);
    }

    static Sheet parse(String text) {
        Sheet best = null;
        long mostMatches = 0;
        for (char delimiter : new char[] {',', ';', '\t', MARKDOWN}) {
            List<Row> rows = split(text, delimiter);
            List<Map<Integer, String>> names =
                    rows.stream().map(Sheet::namesByColumn).toList();
            for (int at = 0; at < Math.min(rows.size(), MAX_TITLE_ROWS + 1); at++) {
                List<Row> below = rows.subList(at + 1, rows.size());
                for (Map.Entry<Integer, Integer> column :
                        matchesByColumn(names, at).entrySet()) {
                    if (column.getValue() <= mostMatches) continue;
                    mostMatches = column.getValue();
                    best = new Sheet(delimiter, rows.get(at), column.getKey(), below);
                }
            }
        }
        if (best == null) {
            throw new IllegalArgumentException(
                    "no matrix found: expected a header that names the sites (not by numbers), then a row for"
                            + " each that holds its name, with commas, semicolons, tabs or Markdown's bars between cells");
        }
        return best;
    }

    private static Map<Integer, String> namesByColumn(Row row) {
        Map<Integer, String> names = new HashMap<>();
        for (int column = 0; column < row.cells().size(); column++) {
            String cell = row.cell(column);
            if (!MillisCells.isNumber(cell) && !SiteNames.key(cell).isEmpty()) names.put(column, SiteNames.key(cell));
        }
        return names;
    }

    /** How many of the header's names each column repeats. One that is its own heading does not count. */
    private static Map<Integer, Integer> matchesByColumn(List<Map<Integer, String>> names, int header) {
        Map<String, Set<Integer>> headings = new HashMap<>();
        names.get(header)
                .forEach((column, name) -> headings.computeIfAbsent(name, unused -> new HashSet<>())
                        .add(column));
        Map<Integer, Set<String>> found = new HashMap<>();
        for (Map<Integer, String> row : names.subList(header + 1, names.size())) {
            row.forEach((column, name) -> {
                Set<Integer> columns = headings.get(name);
                if (columns != null && !columns.equals(Set.of(column))) {
                    found.computeIfAbsent(column, unused -> new HashSet<>()).add(name);
                }
            });
        }
        Map<Integer, Integer> matches = new TreeMap<>();
        found.forEach((column, repeated) -> matches.put(column, repeated.size()));
        return matches;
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
                List<String> cells = delimiter == MARKDOWN ? markdownCells(record.toList()) : record.toList();
                if (cells.stream().anyMatch(cell -> !SiteNames.key(cell).isEmpty())) {
                    rows.add(new Row(parser.getCurrentLineNumber(), cells));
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

    /** The bars at a line's two ends enclose no cell. Counting them would hide that a row has lost one. */
    private static List<String> markdownCells(List<String> parts) {
        int from = parts.size() > 1 && SiteNames.key(parts.get(0)).isEmpty() ? 1 : 0;
        int to = parts.size() - (SiteNames.key(parts.get(parts.size() - 1)).isEmpty() ? 1 : 0);
        return parts.subList(from, to).stream()
                .map(cell -> EMPHASIS.matcher(cell).replaceAll("$2"))
                .toList();
    }
}
