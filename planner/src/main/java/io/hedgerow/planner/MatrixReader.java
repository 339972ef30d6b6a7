package io.hedgerow.planner;

import io.hedgerow.planner.Sheet.Row;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a sheet into round trips. A pair given in one direction holds for both, and an empty diagonal is zero. */
final class MatrixReader {
    private final SiteNames names = new SiteNames();
    private final Map<Integer, Integer> siteByColumn = new HashMap<>();
    private final Set<Integer> remarkColumns = new HashSet<>();
    private final Map<Integer, Row> rowBySite = new TreeMap<>();
    private final MillisCells numbers;
    private final int labelColumn;
    private final double[][] given;

    private MatrixReader(Sheet sheet) {
        numbers = new MillisCells(sheet);
        labelColumn = sheet.rows().stream()
                .filter(row -> !isNote(row))
                .mapToInt(Row::start)
                .min()
                .orElse(0);
        readHeader(sheet);
        given = new double[names.list().size()][names.list().size()];
        for (double[] row : given) {
            Arrays.fill(row, Double.NaN);
        }
    }

    static RoundTrips read(Sheet sheet) {
        MatrixReader reader = new MatrixReader(sheet);
        sheet.rows().stream().filter(row -> !reader.isNote(row)).forEach(reader::readRow);
        if (!reader.isTriangle()) {
            reader.requireWholeRows();
        }
        return RoundTrips.of(reader.names.list(), reader::millis);
    }

    private boolean isNote(Row row) {
        return !names.contains(row.label()) && row.cells().stream().noneMatch(MillisCells::isNumber);
    }

    private void readHeader(Sheet sheet) {
        Row header = sheet.header();
        String corner = SiteNames.key(header.cell(labelColumn));
        boolean cornerLeftOut =
                sheet.rows().stream().anyMatch(row -> SiteNames.key(row.label()).equals(corner))
                        && header.cells().stream()
                                        .map(SiteNames::key)
                                        .filter(corner::equals)
                                        .count()
                                == 1;
        int shift = cornerLeftOut ? 1 : 0;
        for (int column = labelColumn + 1; column < header.cells().size() + shift; column++) {
            String name = header.cell(column - shift);
            if (!name.isEmpty() && holdsRemarks(sheet, column, name)) {
                remarkColumns.add(column);
            } else if (!SiteNames.key(name).isEmpty()) {
                siteByColumn.put(column, siteByColumn.size());
                try {
                    names.add(name);
                } catch (IllegalArgumentException wrong) {
                    throw at(header, ", column " + (column - shift + 1), wrong.getMessage());
                }
            }
            if (siteByColumn.size() > RoundTrips.MAX_SITES) {
                throw at(header, "", "more than the limit of " + RoundTrips.MAX_SITES + " sites");
            }
        }
        if (siteByColumn.isEmpty()) {
            throw at(header, "", "the header names no site to the right of the rows' names");
        }
    }

    /** A column with words and no numbers, under a name that no row has. One row alone cannot show that. */
    private static boolean holdsRemarks(Sheet sheet, int column, String name) {
        return sheet.rows().size() > 1
                && sheet.rows().stream().noneMatch(row -> MillisCells.isNumber(row.cell(column)))
                && sheet.rows().stream().anyMatch(row -> !MillisCells.isBlank(row.cell(column)))
                && sheet.rows().stream()
                        .noneMatch(row -> SiteNames.key(row.label()).equals(SiteNames.key(name)));
    }

    private void readRow(Row row) {
        int from = siteOf(row);
        for (int column = labelColumn + 1; column < row.cells().size(); column++) {
            String cell = row.cell(column);
            if (MillisCells.isBlank(cell) || remarkColumns.contains(column)) {
                continue;
            }
            Integer to = siteByColumn.get(column);
            if (to == null) {
                throw at(
                        row,
                        ", column " + (column + 1),
                        SiteNames.quoted(cell) + " has no site above it in the header");
            }
            try {
                given[from][to] = numbers.parse(cell);
            } catch (IllegalArgumentException wrong) {
                throw at(
                        row,
                        ", column " + (column + 1) + " (" + name(from) + " to " + name(to) + ")",
                        wrong.getMessage());
            }
        }
    }

    private int siteOf(Row row) {
        int site;
        try {
            site = names.indexOf(row.cell(labelColumn));
        } catch (IllegalArgumentException unknown) {
            throw at(row, "", unknown.getMessage());
        }
        Row earlier = rowBySite.put(site, row);
        if (earlier != null) {
            throw at(row, "", "site '" + name(site) + "' is repeated; its first row is on line " + earlier.line());
        }
        return site;
    }

    private boolean isTriangle() {
        return IntStream.range(0, given.length)
                .allMatch(a ->
                        IntStream.range(0, a).allMatch(b -> Double.isNaN(given[a][b]) || Double.isNaN(given[b][a])));
    }

    /** In a square, a short row has lost a cell, and the figures after it would be read under the wrong sites. */
    private void requireWholeRows() {
        int width = Collections.max(siteByColumn.keySet()) + 1;
        for (int site = 0; site < given.length; site++) {
            Row row = rowBySite.get(site);
            if (row == null) {
                throw new IllegalArgumentException("site '" + name(site) + "' is in the header but has no row");
            }
            if (row.cells().size() < width) {
                throw at(
                        row,
                        "",
                        "the row of '" + name(site) + "' has " + row.cells().size() + " cells, not " + width);
            }
        }
    }

    private double millis(int from, int to) {
        double value = Double.isNaN(given[from][to]) ? given[to][from] : given[from][to];
        if (Double.isNaN(value) && from != to) {
            String cause = "the round trip between '" + name(from) + "' and '" + name(to) + "' is missing";
            Row row = rowBySite.get(from);
            throw row == null ? new IllegalArgumentException(cause) : at(row, "", cause);
        }
        return Double.isNaN(value) ? 0 : value;
    }

    private String name(int site) {
        return names.list().get(site);
    }

    private static IllegalArgumentException at(Row row, String column, @Nullable String cause) {
        return new IllegalArgumentException("line " + row.line() + column + ": " + cause);
    }
}
