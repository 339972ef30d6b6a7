package io.hedgerow.lab.limits;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SwitchesTest {
    @Test
    void theTourMakesEverySwitchOnce() {
        List<Protocol> tour = Switches.everyPair();
        int protocols = Protocol.values().length;
        assertThat(IntStream.range(1, tour.size()).mapToObj(next -> tour.subList(next - 1, next + 1)))
                .hasSize(protocols * (protocols - 1))
                .doesNotHaveDuplicates()
                .noneMatch(pair -> pair.get(0) == pair.get(1));
    }
}
