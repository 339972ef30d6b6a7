package io.hedgerow.lab.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReportTest {
    @Test
    void showsEveryStringAsText() {
        String name = "<b>\"R&D\" 100%s";
        Chart chart = new Chart(name, Axis.linear(name), Axis.log(name))
                .line(name, List.of(new Point(1, 2)))
                .marker(name, 1);
        String html = new Report(name, name)
                .heading(name)
                .paragraph(name)
                .callout(name)
                .table(List.of(name), List.of(List.of(name)))
                .chart(chart)
                .html();
        assertThat(html).contains("&lt;b&gt;&quot;R&amp;D&quot; 100%s").doesNotContain("<b>", "\"R", "R&D");
    }

    private static String html(Chart chart) {
        String html = new Report("t", "f").chart(chart).html();
        return html.substring(html.indexOf("<body>"));
    }

    @Test
    void marksACollapseAndBreaksALineOnlyWhereThereIsNoValue() {
        List<Point> points = List.of(
                new Point(0, 1),
                new Point(1, 2, 0, 3, true),
                new Point(2, Double.POSITIVE_INFINITY),
                new Point(3, Double.NaN),
                new Point(4, 0),
                new Point(5, 5));
        String html = html(new Chart("t", Axis.linear("x"), Axis.log("y"))
                .line("a", points)
                .dots("empty", List.of()));
        assertThat(html)
                .containsPattern("d=\"M[\\d. ]+L[\\d. ]+L40.00 0.00M80.00 100.00L[\\d. ]+\"")
                .contains("a: 2 at 1, collapsed", "a: never at 2", "collapsed: it fell behind")
                .doesNotContain("NaN", "Infinity");
        assertThat(Pattern.compile("class=\"cross\"").matcher(html).results()).hasSize(2);
    }

    @Test
    void aProtocolKeepsItsColourAndNoTwoLinesShareOne() {
        List<String> names = List.of("led from a", "raft", "QuePaxa without ids", "QuePaxa", "led from b");
        Palette palette = new Palette();
        assertThat(names.stream().map(palette::classOf)).containsExactly("c0", "raft", "c1", "quepaxa", "c2");
        assertThat(Stream.of(Protocol.values()).map(ProtocolNames::of).map(new Palette()::classOf))
                .containsExactlyElementsOf(
                        Stream.of(Protocol.values()).map(Protocol::toString).toList());
    }

    @Test
    void enclosesTheDataInRoundNumbers() {
        assertThat(ticks(Axis.linear(""), 3, 47_000)).containsExactly("0", "10k", "20k", "30k", "40k", "50k");
        assertThat(ticks(Axis.log(""), 0.3, 12)).containsExactly("0.2", "0.5", "1", "2", "5", "10", "20");
        assertThat(ticks(Axis.log(""), 100, 2e6)).containsExactly("100", "1000", "10k", "100k", "1M", "10M");
        assertThat(ticks(Axis.log(""))).containsExactly("1", "2");
        assertThat(ticks(Axis.linear(""), 0)).containsExactly("0", "0.2");
    }

    private static List<String> ticks(Axis axis, double... values) {
        return Scale.fit(axis, DoubleStream.of(values), 0, 1).ticks().stream()
                .map(Scale::brief)
                .toList();
    }
}
