package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Member;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.sim.ClusterBuilder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The classic ways to get a durable, reconfigurable QuePaxa wrong that lie between the core and the runtime. */
class QuePaxaMistakesTest {
    private static Script ledBy(String leader, Consumer<ClusterBuilder> settings) {
        Script script = new Script(Protocol.QUEPAXA, settings);
        script.lead(leader);
        script.runFor(ofSeconds(1));
        return script;
    }

    @Test
    void aRecorderDoesNotReplyBeforeItsSync() {
        Script script = ledBy("a", builder -> {});
        long before = script.read("a");
        script.cluster.isolate("c");
        script.member("b").disk().syncLatency(ofSeconds(1));
        CompletableFuture<Result> write = script.submit("a");
        script.runFor(ofMillis(900));
        assertThat(write).isNotDone();
        assertThat(script.applied("a")).isEqualTo(before);
        assertThat(script.await(write).position()).isEqualTo(before + 1);
    }

    @Test
    void aVoteLostInACrashWasNeverCounted() {
        Script script = ledBy("a", builder -> {});
        long before = script.read("a");
        script.cluster.isolate("c");
        script.member("b").disk().interruptAfter(1, script.member("b")::crash);
        script.submit("a");
        script.runFor(ofSeconds(1));
        assertThat(script.applied("a")).isEqualTo(before);

        script.cluster.heal().isolate("a");
        script.member("b").start();
        assertThat(script.write("c")).isEqualTo(before + 1);
        script.cluster.heal().runUntil(() -> script.applied("a") == before + 2);
    }

    @Test
    void anEmptyDiskDoesNotVoteUnderTheOldId() {
        Script script = ledBy("a", builder -> {});
        script.cluster.isolate("c");
        long written = script.write("a");
        script.member("b").wipe().start();
        script.cluster.heal().isolate("a");
        assertThatThrownBy(() -> script.write("c")).isInstanceOf(OutcomeUnknownException.class);
        script.cluster.heal();
        assertThat(script.read("c")).isGreaterThanOrEqualTo(written);
    }

    @Test
    void aReadDoesNotTrustTheMajorityOfASealedConfiguration() {
        Script script = ledBy("c", builder -> {});
        script.cluster.newMember("d");
        script.cluster.newMember("e");
        script.cluster.isolate("a");
        for (String added : List.of("d", "e")) {
            script.await(script.admin("c").add(added, script.member(added).address(), Member.Role.VOTER));
            script.member(added).start();
            script.settle(added);
        }
        script.cluster.heal().isolate("a", "b");
        long written = script.write("c");

        // To a, which has missed both seals, a and b are a majority.
        assertThat(script.rejection(script.query("a", Consistency.LINEARIZABLE)))
                .isEqualTo(RejectedException.Reason.TIMED_OUT);
        assertThat(script.count("a", "read.restarted")).isPositive();
        script.cluster.heal();
        assertThat(script.read("a")).isEqualTo(written);
    }

    @Test
    void batchesDecidedTwiceOrBeyondAGapApplyOnceAndInOrder() {
        Script script =
                ledBy("a", builder -> builder.hedgingDelay(ofMillis(1)).eachLink(link -> link.delay(ofMillis(5))));
        for (String from : List.of("a", "b", "c")) {
            for (String to : List.of("a", "b", "c"))
                script.cluster.link(from, to).mangle(0.1);
        }
        Load load = script.load(ofMillis(5), "a", "b", "c");
        script.runFor(ofSeconds(2));
        load.finish();
        assertThat(script.cluster.events()).containsKeys("batch.dropped", "batch.resubmitted");
    }

    @Test
    void aSnapshotCarriesWhoLeadsTheSlotsAfterIt() {
        Script script = ledBy("a", Script::shortLog);
        script.member("c").kill();
        script.write("a", 200);
        script.runFor(ofSeconds(1));
        script.await(script.group("b").transferLeadership("b"));
        for (String member : List.of("a", "b"))
            script.await(script.group(member).snapshot());

        script.member("c").start();
        script.settle("c");
        script.read("c");
        assertThat(script.count("c", "catch_up.snapshot")).isPositive();
        assertThat(script.status("c").leader()).isEqualTo("b");
        script.member("a").crash();
        long fast = script.count("b", "quepaxa.fast_path");
        script.write("c", 10);
        assertThat(script.count("b", "quepaxa.fast_path")).isGreaterThanOrEqualTo(fast + 10);
    }
}
