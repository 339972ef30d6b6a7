package io.hedgerow.lab.report;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** One HTML page that runs no script and loads nothing from elsewhere. Parts appear in the order they are added. */
public final class Report {
    private static final Pattern FIGURE = Pattern.compile("[-+]?\\d[\\d.,]*(\\W.*|[kMx])?|saturated|never|not run|-|");

    private final String title;
    private final Markup body = new Markup();

    /** A report opens with its finding: who wins, by how much, and whether that is simulated, measured or predicted. */
    public Report(String title, String finding) {
        this.title = title;
        callout(finding);
    }

    public Report heading(String text) {
        body.add("<h2>%s</h2>\n", text);
        return this;
    }

    public Report paragraph(String text) {
        body.add("<p>%s</p>\n", text);
        return this;
    }

    /** A paragraph that stands out: a finding, or a caveat that no reader should miss. */
    public Report callout(String text) {
        body.add("<p class=\"callout\">%s</p>\n", text);
        return this;
    }

    public Report chart(Chart chart) {
        new ChartDrawing(chart, body).draw();
        return this;
    }

    /** Each row is as long as the header. Its first cell names it, and stays in view while the others scroll. */
    public Report table(List<String> header, List<List<String>> rows) {
        List<String> alignments = IntStream.range(0, header.size())
                .mapToObj(column -> column > 0 && holdsFigures(rows, column) ? "figure" : "text")
                .toList();
        body.add("<div class=\"scroll\" tabindex=\"0\"><table><thead>");
        row(header, header.size(), alignments);
        body.add("</thead><tbody>");
        rows.forEach(cells -> row(cells, 1, alignments));
        body.add("</tbody></table></div>\n");
        return this;
    }

    /** Whether a table's column should be aligned to the right. */
    public static boolean holdsFigures(List<List<String>> rows, int column) {
        return rows.stream().allMatch(row -> FIGURE.matcher(row.get(column)).matches());
    }

    private void row(List<String> cells, int headings, List<String> alignments) {
        body.add("<tr>");
        for (int column = 0; column < cells.size(); column++) {
            String tag = column < headings ? "th" : "td";
            body.add("<%s class=\"%s\">%s</%s>", tag, alignments.get(column), cells.get(column), tag);
        }
        body.add("</tr>\n");
    }

    public String html() {
        Markup head = new Markup();
        head.add("""
                <!DOCTYPE html>
                <html lang="en"><head><meta charset="utf-8">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
                <title>%s</title>
                """, title);
        Markup headline = new Markup();
        headline.add("<h1>%s</h1>\n", title);
        return head + "<style>\n" + styleSheet() + "</style></head><body><main>" + headline + body
                + "</main></body></html>\n";
    }

    /** Writes the page, and any folders that it needs, and returns its path. */
    public Path write(Path file) throws IOException {
        Files.createDirectories(Objects.requireNonNull(file.toAbsolutePath().getParent()));
        return Files.writeString(file, html());
    }

    private static String styleSheet() {
        try (InputStream in = Objects.requireNonNull(Report.class.getResourceAsStream("report.css"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
