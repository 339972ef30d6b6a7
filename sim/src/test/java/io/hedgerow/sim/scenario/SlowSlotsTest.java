package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Commands that wait long for a place in their member's window, which under Rabia has only two. */
class SlowSlotsTest {
    @Test
    void threeSlotsASecondBearASteadyLoadInLargeBatches() {
        Script script = new Script(Protocol.RABIA, builder -> builder.eachLink(link -> link.delay(ofMillis(100))));
        Load load = script.load(ofMillis(30), "a", "b", "c");
        script.runFor(ofSeconds(25));

        assertThat(load.finish()).isLessThan(ofSeconds(4));
    }

    @Test
    void commandsThatLeaveInOneBatchKeepTheirOwnDeadlinesAndPositions() {
        Script script = new Script(Protocol.RABIA, builder -> builder.callTimeout(ofSeconds(4)));
        script.cluster.members().forEach(member -> member.disk().syncLatency(ofMillis(500)));
        script.submit("a");
        script.runFor(ofMillis(1));
        script.submit("a");
        script.runFor(ofMillis(1));
        CompletableFuture<Result> early = script.submit("a");
        script.runFor(ofSeconds(1));
        CompletableFuture<Result> late = script.submit("a");

        assertThatThrownBy(() -> script.await(early)).isInstanceOf(OutcomeUnknownException.class);
        assertThat(late).isNotDone();
        assertThat(script.await(late).position()).isEqualTo(5);
    }
}
