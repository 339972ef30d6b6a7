package io.hedgerow.sim.scenario;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedMember;
import java.util.List;
import java.util.concurrent.CompletableFuture;

class ReadsTest {
    @OnEveryProtocol
    void anyMemberOfAnyClusterWritesAndReads(Protocol protocol) {
        for (int size : List.of(1, 3, 4, 5, 7)) {
            Script script = new Script(protocol, builder -> builder.members(size));
            for (SimulatedMember writer : script.cluster.members()) {
                long position = script.write(writer.name());
                script.cluster
                        .members()
                        .forEach(
                                reader -> assertThat(script.read(reader.name())).isEqualTo(position));
            }
        }
    }

    @OnEveryProtocol
    void cutOffVotersAndLearnersAnswerOnlyAsFreshlyAsTheyCan(Protocol protocol) {
        Script script = new Script(protocol);
        script.join("d", Member.Role.LEARNER);
        for (String member : List.of("c", "d")) {
            long old = script.read(member);
            script.cluster.isolate(member);
            long written = script.write("a");
            assertThat(script.await(script.query(member, Consistency.STALE)).position())
                    .isEqualTo(old);
            assertThat(script.rejection(script.query(member, Consistency.LINEARIZABLE)))
                    .isEqualTo(Reason.TIMED_OUT);

            CompletableFuture<Result> atLeast = script.query(member, Consistency.atLeast(written));
            script.runFor(ofSeconds(1));
            assertThat(atLeast).isNotDone();
            script.cluster.heal();
            assertThat(script.await(atLeast).position()).isEqualTo(written);
            assertThat(script.read(member)).isEqualTo(written);
        }
    }

    @OnEveryProtocol
    void aLeaderThatFrozeServesNothingStaleOnWaking(Protocol protocol) {
        Script script = new Script(protocol);
        script.lead("a");
        Group frozen = script.group("a");
        CompletableFuture<Result> before = script.checked.query(script.member("a"), frozen, Consistency.LINEARIZABLE);
        script.member("a").freeze();
        long written = script.write("b");
        CompletableFuture<Result> during = script.checked.query(script.member("a"), frozen, Consistency.LINEARIZABLE);
        script.member("a").thaw();
        script.await(before);
        assertThat(script.await(during).position()).isEqualTo(written);
    }

    @OnEveryProtocol
    void readsCostNoSync(Protocol protocol) {
        Script script = new Script(protocol);
        script.runFor(ofSeconds(5));
        long syncs = script.member("b").disk().syncs();
        for (int i = 0; i < 20; i++) script.read("b");
        assertThat(script.member("b").disk().syncs()).isEqualTo(syncs);
    }
}
