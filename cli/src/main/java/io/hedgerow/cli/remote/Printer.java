package io.hedgerow.cli.remote;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Prints an answer for people or, with {@code --json}, for programs. */
final class Printer {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}]");

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Option(names = "--json", description = "Prints JSON alone on standard output.")
    private boolean json;

    void print(Object asJson, String... lines) throws IOException {
        print(asJson, List.of(lines));
    }

    /** Control characters are shown as escapes, so that stored text cannot drive the terminal. */
    void print(Object asJson, List<String> lines) throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            out.println(new ObjectMapper()
                    .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                    .writerWithDefaultPrettyPrinter()
                    .writeValueAsString(asJson));
            return;
        }
        lines.forEach(line -> out.println(escaped(line)));
    }

    /** Prints a line on standard error. */
    void warn(String line) {
        spec.commandLine().getErr().println(escaped(line));
    }

    private static String escaped(String line) {
        return CONTROL.matcher(line)
                .replaceAll(found -> "\\\\u%04x".formatted(found.group().codePointAt(0)));
    }

    /** Lines with the cells in aligned columns, under headings that are separated by spaces. */
    static List<String> table(String headings, Stream<List<?>> cells) {
        List<List<String>> rows = Stream.concat(Stream.of(List.of(headings.split(" ", -1))), cells)
                .map(row -> row.stream().map(Object::toString).toList())
                .toList();
        String format = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "%-" + width + "s")
                .collect(Collectors.joining("  "));
        return rows.stream()
                .map(row -> format.formatted(row.toArray()).stripTrailing())
                .toList();
    }
}
