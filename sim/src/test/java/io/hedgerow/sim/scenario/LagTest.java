package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How far behind a group's status says that the other members are. */
class LagTest {
    @Test
    void aChangeOfLeaderMakesNoHealthyMemberSeemBehind() {
        Script script = new Script(Protocol.QUEPAXA);
        script.lead("a");
        Load load = script.load(ofMillis(30), "a");
        for (String leader : List.of("b", "c", "a")) {
            var moved = script.group("a").transferLeadership(leader);
            for (int sample = 0; sample < 100; sample++) {
                script.runFor(ofMillis(10));
                for (String viewer : List.of("a", "b", "c")) {
                    assertThat(script.await(script.group(viewer).status()).lag().values())
                            .as("as %s sees it, while %s takes over", viewer, leader)
                            .containsOnly(0L);
                }
            }
            script.await(moved);
        }
        load.finish();
    }

    @Test
    void aMemberThatCannotKeepUpIsShownBehindUntilItHasCaughtUp() {
        Script script = new Script(Protocol.QUEPAXA);
        script.lead("a");
        Load load = script.load(ofMillis(10), "a");
        script.runFor(ofSeconds(1));
        for (String from : List.of("a", "b")) script.cluster.link(from, "c").delay(ofMillis(800));
        script.runFor(ofMillis(1500));
        assertThat(script.await(script.group("a").status()).lag().get("c")).isGreaterThan(50);

        load.finish();
        script.runFor(ofSeconds(3));
        assertThat(script.await(script.group("a").status()).lag()).containsEntry("c", 0L);
    }
}
