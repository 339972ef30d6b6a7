package io.hedgerow.lab.experiments;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VictimsTest {
    @Test
    void twoRunsOfFivePeriodsCoverAllTenPairsOfFiveSites() {
        Victims victims = new Victims(5, 5, 1);
        List<List<Integer>> pairs = IntStream.range(0, 10)
                .mapToObj(turn -> victims.in(1 + turn / 5, turn % 5))
                .toList();
        assertThat(pairs)
                .doesNotHaveDuplicates()
                .allSatisfy(pair -> assertThat(pair).hasSize(2));
        assertThat(victims.runsToCoverAll()).isEqualTo(2);
    }
}
