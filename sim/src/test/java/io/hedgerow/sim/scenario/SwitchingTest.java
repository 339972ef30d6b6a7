package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SwitchingTest {
    static Stream<Arguments> pairs() {
        return Stream.of(Protocol.values())
                .flatMap(from ->
                        Stream.of(Protocol.values()).filter(to -> to != from).map(to -> Arguments.of(from, to)));
    }

    @ParameterizedTest
    @MethodSource("pairs")
    void aSwitchUnderLoadFailsLosesAndRepeatsNothing(Protocol from, Protocol to) {
        Script script = new Script(from, builder -> builder.eachLink(link -> link.delay(ofMillis(1))));
        script.runFor(ofSeconds(1));
        Load before = script.load(ofMillis(1), "a", "b", "c");
        script.runFor(ofMillis(100));
        Duration usual = before.finish();

        Load load = script.load(ofMillis(1), "a", "b", "c");
        script.runFor(ofMillis(20));
        script.await(script.group("b").switchProtocol(to));
        script.runFor(ofMillis(200));
        Duration longest = load.finish();

        assertThat(List.of("a", "b", "c"))
                .allMatch(member -> script.status(member).protocol() == to);
        assertThat(longest).as("no switch waits for an election timeout").isLessThan(ofMillis(200));
        System.out.printf(
                "%s to %s: the slowest command took %.1f simulated ms, against %.1f before%n",
                from, to, longest.toNanos() / 1e6, usual.toNanos() / 1e6);
    }
}
