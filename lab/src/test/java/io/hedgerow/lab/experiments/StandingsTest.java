package io.hedgerow.lab.experiments;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StandingsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            300 100 200           | b wins with 100 ms, against 200 ms for c
            100 101 200 201       | a and b win with 100 ms, against 200 ms for c and d
            100 100 101           | a, b and c are level at 100 ms
            Infinity 100 Infinity | b wins with 100 ms, while a and c never get there
            Infinity Infinity     | no protocol gets there
            100                   | a, the only one run, has 100 ms
            """)
    void saysWhoWinsAndByHowMuch(String medians, String verdict) {
        List<Observation> observations = new ArrayList<>();
        for (String median : medians.split(" ", -1)) {
            String system = Character.toString('a' + observations.size());
            observations.add(new Observation(
                    new Sweep("", ""), "", system, 0, 1, Map.of(Figure.MEDIAN_MS, Double.valueOf(median))));
        }
        assertThat(Standings.lowest(new Results(observations), Figure.MEDIAN_MS).verdict())
                .isEqualTo(verdict.replace(" ms", "\u00a0ms"));
    }
}
