package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What pipelining can get wrong in the protocols that change their voters by a seal. */
class SealMistakesTest {
    @ParameterizedTest
    @EnumSource(names = "RAFT", mode = EnumSource.Mode.EXCLUDE)
    void slotsPastASealAreVoidAndTheirCommandsApplyOnceInTheSuccessor(Protocol protocol) {
        Script script = new Script(protocol, builder -> builder.eachLink(link -> link.delay(ofMillis(20))));
        script.lead("a");
        script.runFor(ofSeconds(1));
        // Commands leave far more often than a round trip, so many slots are under way behind the seal.
        Load load = script.load(ofMillis(4), "a", "b");
        script.await(script.admin("a").remove("c"));
        script.settle("a", "b");
        load.finish();
        assertThat(script.count("a", "epoch.sealed")).isPositive();
        assertThat(script.read("a")).isEqualTo(script.read("b"));
    }
}
