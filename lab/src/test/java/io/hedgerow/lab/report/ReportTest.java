package io.hedgerow.lab.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ReportTest {
    @Test
    void showsEveryStringAsText() {
        String name = "<b>\"R&D\" 100%s";
        Chart chart = new Chart(name, Axis.linear(name), Axis.log(name))
                .line(name, List.of(new Point(1, 2)))
                .marker(name, 1);
        String html = new Report(name)
                .heading(name)
                .paragraph(name)
                .callout(name)
                .table(List.of(name), List.of(List.of(name)))
                .chart(chart)
                .html();
        assertThat(html).contains("&lt;b&gt;&quot;R&amp;D&quot; 100%s").doesNotContain("<b>", "\"R", "R&D");
    }

    @Test
    void breaksALineWhereAValueCannotBeShown() {
        List<Point> points = List.of(
                new Point(0, 1),
                new Point(1, 2, 0, 3),
                new Point(2, Double.POSITIVE_INFINITY),
                new Point(3, 0),
                new Point(4, 5),
                new Point(5, 5));
        Chart chart = new Chart("t", Axis.linear("x"), Axis.log("y"))
                .line("a", points)
                .dots("empty", List.of());
        assertThat(new Report("t").chart(chart).html())
                .containsPattern("class=\"curve\" d=\"M[\\d. ]+L[\\d. ]+M[\\d. ]+L[\\d. ]+\"")
                .doesNotContain("NaN", "Infinity");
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
