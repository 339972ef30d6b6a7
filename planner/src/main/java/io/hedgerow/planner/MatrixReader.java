package io.hedgerow.planner;

import io.hedgerow.planner.Sheet.Row;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a sheet into round trips. A pair given in one direction holds for both, and an empty diagonal is zero. A pair
 * given in neither is not measured.
 */
final class MatrixReader {
    private final Sheet sheet;
    private final boolean zeroIsAFigure;
    private final SiteNames names = new SiteNames();
    private final Map<Integer, Integer> siteByColumn = new HashMap<>();
    private final Set<Integer> remarkColumns = new HashSet<>();
    private final Map<Integer, Row> rowBySite = new TreeMap<>();
    private final MillisCells numbers;
    private final int labelColumn;
    private final double[][] given;

    private MatrixReader(Sheet sheet, boolean zeroIsAFigure) {
        this.sheet = sheet;
        this.zeroIsAFigure = zeroIsAFigure;
        numbers = new MillisCells(sheet);
        labelColumn = sheet.labelColumn();
        readHeader();
        sheet.rows().stream().filter(row -> !isNote(row)).forEach(this::fileRow);
        given = new double[names.list().size()][names.list().size()];
        for (double[] row : given) {
            Arrays.fill(row, Double.NaN);
        }
    }

    /** Published tables put a zero where nothing was measured, so only jitter takes one between two sites at its word. */
    static LatencyTable read(Sheet sheet, boolean zeroIsAFigure) {
        MatrixReader reader = new MatrixReader(sheet, zeroIsAFigure);
        reader.rowBySite.forEach(reader::readRow);
        boolean triangle = reader.isTriangle();
        if (!triangle) {
            reader.requireWholeRows();
        }
        return new LatencyTable(RoundTrips.partial(reader.names.list(), reader::millis), reader.oneSided(triangle));
    }

    private boolean isNote(Row row) {
        return !names.contains(sheet.label(row)) && row.cells().stream().noneMatch(MillisCells::isNumber);
    }

    private void readHeader() {
        Row header = sheet.header();
        String corner = SiteNames.key(header.cell(labelColumn));
        boolean cornerLeftOut = sheet.rows().stream()
                        .anyMatch(row -> SiteNames.key(sheet.label(row)).equals(corner))
                && header.cells().stream()
                                .map(SiteNames::key)
                                .filter(corner::equals)
                                .count()
                        == 1;
        for (int column = 0; column < header.cells().size() + (cornerLeftOut ? 1 : 0); column++) {
            if (column == labelColumn) continue;
            int shift = cornerLeftOut && column > labelColumn ? 1 : 0;
            String name = header.cell(column - shift);
            // An unnamed column before the names numbers the rows.
            if (name.isEmpty() ? column < labelColumn : holdsRemarks(column, name)) {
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
            throw at(header, "", "the header names no site");
        }
    }

    /** A column with words and no numbers, under a name that no row has. One row alone cannot show that. */
    private boolean holdsRemarks(int column, String name) {
        return sheet.rows().size() > 1
                && sheet.rows().stream().noneMatch(row -> MillisCells.isNumber(row.cell(column)))
                && sheet.rows().stream().anyMatch(row -> !MillisCells.isBlank(row.cell(column)))
                && sheet.rows().stream()
                        .noneMatch(row -> SiteNames.key(sheet.label(row)).equals(SiteNames.key(name)));
    }

    private void readRow(int from, Row row) {
        for (int column = 0; column < row.cells().size(); column++) {
            String cell = row.cell(column);
            if (column == labelColumn || MillisCells.isBlank(cell) || remarkColumns.contains(column)) {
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
                double millis = numbers.parse(cell);
                given[from][to] = millis > 0 || zeroIsAFigure ? millis : Double.NaN;
            } catch (IllegalArgumentException wrong) {
                throw at(
                        row,
                        ", column " + (column + 1) + " (" + name(from) + " to " + name(to) + ")",
                        wrong.getMessage());
            }
        }
    }

    private void fileRow(Row row) {
        String label = sheet.label(row);
        if (!names.contains(label)) {
            try {
                refuseMisspelling(label);
                names.add(label);
            } catch (IllegalArgumentException wrong) {
                throw at(row, "", wrong.getMessage());
            }
        }
        int site = names.indexOf(label);
        Row earlier = rowBySite.put(site, row);
        if (earlier != null) {
            throw at(row, "", "site '" + name(site) + "' is repeated; its first row is on line " + earlier.line());
        }
    }

    /** A row that no column names is a site of its own, unless a column that no row names is spelled nearly alike. */
    private void refuseMisspelling(String label) {
        for (String column : names.list().subList(0, siteByColumn.size())) {
            String key = SiteNames.key(column);
            if (SiteNames.nearlyAlike(column, label)
                    && sheet.rows().stream()
                            .map(sheet::label)
                            .map(SiteNames::key)
                            .noneMatch(key::equals)) {
                throw SiteNames.unknown(label, column);
            }
        }
    }

    /**
     * The sites that have only a row or only a column, which may as well be averages or serial numbers. A triangle
     * without its diagonal is the exception: it lacks one row, and perhaps one column, by its shape.
     */
    private Map<String, String> oneSided(boolean triangle) {
        Map<String, String> sides = new LinkedHashMap<>();
        int firstAfterLabels = siteByColumn.getOrDefault(labelColumn + 1, 0);
        boolean lacksFirstRow = !rowBySite.containsKey(firstAfterLabels);
        int rowless = lacksFirstRow ? firstAfterLabels : siteByColumn.size() - 1;
        int lastRow = Collections.max(rowBySite.entrySet(), Map.Entry.comparingByValue(Comparator.comparing(Row::line)))
                .getKey();
        for (int site = 0; site < given.length; site++) {
            boolean byShape = site == rowless || (lacksFirstRow && site == lastRow);
            if (triangle && byShape) continue;
            if (!rowBySite.containsKey(site)) sides.put(name(site), "has a column but no row");
            if (site >= siteByColumn.size()) sides.put(name(site), "has a row but no column");
        }
        return sides;
    }

    private boolean isTriangle() {
        return IntStream.range(0, given.length)
                .allMatch(a ->
                        IntStream.range(0, a).allMatch(b -> Double.isNaN(given[a][b]) || Double.isNaN(given[b][a])));
    }

    /** In a square, a short row has lost a cell, and the figures after it would be read under the wrong sites. */
    private void requireWholeRows() {
        int width = Collections.max(siteByColumn.keySet()) + 1;
        rowBySite.forEach((site, row) -> {
            if (row.cells().size() < width) {
                throw at(
                        row,
                        "",
                        "the row of '" + name(site) + "' has " + row.cells().size() + " cells, not " + width);
            }
        });
    }

    private double millis(int from, int to) {
        double value = Double.isNaN(given[from][to]) ? given[to][from] : given[from][to];
        return Double.isNaN(value) && from == to ? 0 : value;
    }

    private String name(int site) {
        return names.list().get(site);
    }

    private static IllegalArgumentException at(Row row, String column, @Nullable String cause) {
        return new IllegalArgumentException("line " + row.line() + column + ": " + cause);
    }
}
