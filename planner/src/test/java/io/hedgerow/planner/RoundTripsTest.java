package io.hedgerow.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoundTripsTest {
    private static final String CLEAN =
            "site,Oslo,New York,Lima\nOslo,0,90.5,210\nNew York,90.5,0,1.125\nLima,210,1.125,0\n";

    private static final String MARKDOWN = """
            | site | Oslo | New York | Lima |
            |:-----|-----:|:--------:|------|
            | Oslo | 0 | 90.5 | 210 |
            | New York | 90.5 | 0 | 1.125 |
            | Lima | 210 | 1.125 | 0 |
            """;

    @TempDir
    Path folder;

    private RoundTrips read(String text) throws IOException {
        return RoundTrips.read(Files.writeString(folder.resolve("rtt.csv"), text));
    }

    static Stream<String> savedForms() {
        return Stream.of(
                CLEAN,
                MARKDOWN,
                MARKDOWN.replaceFirst("Lima \\|", "Lima"),
                MARKDOWN.replace(' ', '\u00a0'),
                "# Round trips, in ms\r\n\r\n" + MARKDOWN.replace("\n", "\r\n") + "\r\nMeasured in June",
                MARKDOWN.replace("site", "").replace("Oslo", "**Oslo**").replace("Lima", "`Lima`"),
                MARKDOWN.replaceAll("(?m)^\\||\\|$", ""),
                "Oslo,New York,Lima,site\n0,90.5,210,Oslo\n90.5,0,1.125,New York\n210,1.125,0,Lima",
                "Oslo,from,New York,Lima\n0,Oslo,90.5,210\n90.5,New York,0,1.125\n210,Lima,1.125,0",
                ",site,Oslo,New York,Lima\n0,Oslo,0,90.5,210\n1,New York,90.5,0,1.125\n2,Lima,210,1.125,0",
                CLEAN.replace("Lima,210", "Lima,0"),
                ",Oslo,New York\nNew York,90.5\nLima,210,1.125\n",
                CLEAN.replace(',', ';').replace('.', ','),
                CLEAN.replace(',', ';'),
                CLEAN.replace(',', '\t'),
                CLEAN.replace(',', '\t').replace('.', ',').replace("site", ""),
                "\uFEFF" + CLEAN.replace("\n", "\r\n"),
                "Round trips, in ms; from Oslo, Lima\n\n" + CLEAN + "\nMeasured in June\n",
                "\"Our\" links,,,\n,,,\n" + CLEAN.replace("\n", "\n\n"),
                CLEAN.replace("site", ""),
                CLEAN.replace("site,", ""),
                CLEAN.replace("Lima\n", "Lima,Remarks\n").replace("210\n", "210,checked\n"),
                CLEAN.replaceAll("(?m)^", ",").replace("\n", ",,\n"),
                CLEAN.replace(",", " , ").replace("\nNew York", "\n new  YORK\u00a0"),
                CLEAN.replace("90.5", "90.5 ms").replace("210", "2.1E+02").replace(",0", ",-"),
                ",Oslo,New York,Lima\nLima,210,1.125,0\nOslo,0,90.5,210\nNew York,90.5,0,1.125",
                ",Oslo,New York,Lima\nOslo,,90.5,210\nNew York,,,1.125\n",
                ",Oslo,New York,Lima\nOslo\nNew York,90.5\nLima,210,1.125\n");
    }

    @ParameterizedTest
    @MethodSource("savedForms")
    void readsTheSameHoweverItWasSaved(String text) throws IOException {
        RoundTrips trips = read(text);
        assertThat(trips.sites()).containsExactly("Oslo", "New York", "Lima");
        assertThat(IntStream.range(0, 9)
                        .mapToDouble(i -> trips.millis(i / 3, i % 3))
                        .toArray())
                .containsExactly(0, 90.5, 210, 90.5, 0, 1.125, 210, 1.125, 0);
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(CLEAN.replace("210", ""), "the round trip between 'Oslo' and 'Lima' is missing"),
                Arguments.of(
                        CLEAN.replace("Lima,210", "Lima,-210"), "line 4, column 2 (Lima to Oslo): '-210' is negative"),
                Arguments.of(
                        "Title\n\n" + CLEAN.replace("210", "2l0"),
                        "line 4, column 4 (Oslo to Lima): '2l0' is not a number"),
                Arguments.of(CLEAN.replace("210", "NaN"), "'NaN' is not a number"),
                Arguments.of(CLEAN.replace("210", "1e999"), "over the limit of 10000 ms"),
                Arguments.of(CLEAN.replace("210", "\"1,210\""), "'1,210' is ambiguous: write 1210 or 1.210"),
                Arguments.of(CLEAN.replace("\nOslo", "\nOlso"), "line 2: unknown site 'Olso'; did you mean 'Oslo'?"),
                Arguments.of(CLEAN + "OSLO,0,1,2", "line 5: site 'Oslo' is repeated; its first row is on line 2"),
                Arguments.of(CLEAN.replace("Lima\n", "oslo\n"), "line 1, column 4: site 'oslo' is repeated"),
                Arguments.of(CLEAN.replace("York,90.5,", "York,"), "line 3: the row of 'New York' has 3 cells, not 4"),
                Arguments.of(CLEAN.replace("90.5", "90,5"), "line 2, column 5: '210' has no site above it"),
                Arguments.of(CLEAN.replace("Lima,210,1.125,0", ""), "site 'Lima' has a column but no row"),
                Arguments.of(CLEAN.replace("210", "0"), "'Oslo' and 'Lima' is missing: its cells are empty or zero"),
                Arguments.of(MARKDOWN.replace("| 90.5 | 0 |", "| 0 |"), "the row of 'New York' has 3 cells, not 4"),
                Arguments.of("", "no matrix found"),
                Arguments.of(",a,b\na,0,far", "'far' is not a number"),
                Arguments.of("Oslo,Lima\n0,210\n210,0\n", "no matrix found"),
                Arguments.of("a,1\n".repeat(2000), "the limit is 500 sites"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void namesThePlaceOfAMistake(String text, String message) {
        assertThatThrownBy(() -> read(text))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("rtt.csv: ", message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "ISO-8859-1"})
    void asksForUtf8(String encoding) throws IOException {
        Path file = Files.write(
                folder.resolve("other.csv"), CLEAN.replace("Lima", "São Paulo").getBytes(encoding));
        assertThatThrownBy(() -> RoundTrips.read(file)).hasMessageContaining("not UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1,210.5", "1.210,5", "1\u00a0210,5", "1210,50"})
    void readsThousandsWhereTheyAreClear(String cell) throws IOException {
        assertThat(read(";a;b\na;0;" + cell).millis(1, 0)).isEqualTo(1210.5);
    }

    @Test
    void readsWhatItWroteWhateverTheNames() throws IOException {
        RoundTrips written =
                RoundTrips.of(List.of("ms", "1", "=A1", "a,\"b\";c", "x", "#São"), (from, to) -> from + to / 8.0);
        RoundTrips trips = read(written.csv());
        assertThat(trips.sites()).containsExactly("ms", "site 1", "site =A1", "a,\"b\";c", "x", "#São");
        assertThat(List.of(trips.millis(1, 3), trips.millis(3, 1))).containsExactly(1.375, 3.125);
    }

    @Test
    void selectsSitesAndKeepsBothDirections() throws IOException {
        RoundTrips all = read(CLEAN.replace("Lima,210", "Lima,215"));
        RoundTrips two = all.select(List.of(" LIMA", "oslo"));
        assertThat(two.sites()).containsExactly("Lima", "Oslo");
        assertThat(List.of(two.millis(0, 1), two.millis(1, 0))).containsExactly(215.0, 210.0);
        assertThatThrownBy(() -> all.select(List.of("Lima", "lima"))).hasMessage("site 'Lima' is repeated");
        assertThatThrownBy(() -> all.select(List.of("York"))).hasMessageContaining("did you mean 'New York'?");
    }
}
