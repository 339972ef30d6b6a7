package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Links that fail. Each write here must succeed within the default call timeout. */
class PartitionsTest {
    @OnEveryProtocol
    void losingTheLeaderFailsNoCommandOfTheOthers(Protocol protocol) {
        Script script = new Script(protocol);
        script.lead("a");
        Load load = script.load(ofMillis(10), "b", "c");
        script.runFor(ofMillis(100));
        script.member("a").crash();
        script.runFor(ofSeconds(1));
        load.finish();
    }

    @OnEveryProtocol
    void writesGoOnWhileOneMemberReachesAMajority(Protocol protocol) {
        Script script = new Script(protocol, builder -> builder.members(5));
        script.lead("a");
        List<String> spokes = List.of("a", "b", "c", "d");
        for (String one : spokes) {
            for (String other : spokes) {
                if (one.compareTo(other) < 0) script.cluster.cut(one, other);
            }
        }
        assertThat(script.write("e", 5)).isEqualTo(script.read("e"));
    }

    @OnEveryProtocol
    void aLeaderThatSendsButCannotHearIsPassedOver(Protocol protocol) {
        Script script = new Script(protocol);
        script.lead("a");
        script.cluster.link("b", "a").block();
        script.cluster.link("c", "a").block();
        script.submit("a");
        assertThat(script.write("b", 5)).isLessThanOrEqualTo(script.read("c"));
    }

    @OnEveryProtocol
    void aMemberThatComesAndGoesDoesNotDisruptTheOthers(Protocol protocol) {
        Script script = new Script(protocol);
        script.lead("a");
        Load load = script.load(ofMillis(50), "a", "b");
        for (int i = 0; i < 5; i++)
            script.cluster.isolate("c").runFor(ofSeconds(3)).heal().runFor(ofMillis(700));
        // Mencius alone must wait out the silence of a member that owns slots.
        assertThat(load.finish()).isLessThan(protocol == Protocol.MENCIUS ? ofSeconds(3) : ofMillis(100));
    }

    @OnEveryProtocol
    void withoutAMajorityEveryCallEndsByItsDeadlineAndSaysWhetherItMayHaveHappened(Protocol protocol) {
        Script script = new Script(protocol, builder -> builder.callTimeout(ofSeconds(3)));
        script.cluster.isolate("a");
        List<CompletableFuture<Result>> calls = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            calls.add(script.submit("a"));
            script.runFor(ofMillis(150));
        }
        script.runFor(ofSeconds(3));
        assertThat(calls).allMatch(CompletableFuture::isCompletedExceptionally);
        assertThatThrownBy(() -> script.await(calls.get(0))).isInstanceOf(OutcomeUnknownException.class);
        assertThat(script.rejection(calls.get(39))).isEqualTo(RejectedException.Reason.TIMED_OUT);

        script.cluster.heal().runFor(ofSeconds(7));
        assertThat(script.write("a")).isLessThan(40);
    }
}
