package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Commands that are too large or too many, and members that are too slow. */
class LimitsTest {
    private static long gauge(SimulatedMember member, String key) {
        return member.meters().values().get(key);
    }

    @OnEveryProtocol
    void aCommandAtTheLimitIsStoredSentAndReplayedAndALargerOneIsRefusedAtOnce(Protocol protocol) {
        int limit = 4 << 20;
        Script script = new Script(protocol);
        script.member("c").kill();
        CompletableFuture<Result> over = script.checked.submit(script.member("a"), script.group("a"), limit + 1);
        assertThat(over).isDone();
        assertThat(script.rejection(over)).isEqualTo(Reason.TOO_LARGE);

        script.await(script.checked.submit(script.member("b"), script.group("b"), limit));
        script.cluster.members().forEach(SimulatedMember::restart);
        assertThat(List.of("a", "b", "c")).extracting(script::read).containsOnly(2L);
    }

    @OnEveryProtocol
    void beyondTheBudgetCommandsAreRefusedAtOnceWhileControlWorkGoesOn(Protocol protocol) {
        int budget = 200_000;
        Script script =
                new Script(protocol, builder -> builder.allowTinyLimits().memoryBudget(budget));
        Group group = script.group("a");
        List<CompletableFuture<Result>> calls = new ArrayList<>();
        for (int i = 0; i < 1000; i++) calls.add(script.checked.submit(script.member("a"), group, 1000));
        CompletableFuture<Group> created = script.member("a").node().createGroup("another", Script.ledger(protocol));
        assertThat(gauge(script.member("a"), "hedgerow.memory.bytes use calls"))
                .isBetween(budget * 9L / 10, (long) budget);
        assertThat(calls.get(999)).isDone();
        assertThat(script.rejection(calls.get(999))).isEqualTo(Reason.OVERLOADED);

        calls.subList(0, 150).forEach(script::await);
        script.await(created);
        script.runFor(ofMillis(100));
        script.write("a");
        assertThat(gauge(script.member("a"), "hedgerow.memory.bytes use calls")).isZero();
    }

    @OnEveryProtocol
    void aReplicaThatAppliesSlowlyHoldsLittleDelaysNobodyAndShowsAsLag(Protocol protocol) {
        int budget = 4 << 20;
        SimulatedCluster cluster = Script.builder()
                .stateMachine("tally", Tally::new)
                .allowTinyLimits()
                .memoryBudget(budget)
                .start();
        cluster.createGroup("t", GroupOptions.of("tally").withProtocol(protocol));
        Group group = cluster.member("a").group("t");
        if (protocol != Protocol.MENCIUS) cluster.await(group.transferLeadership("a"));
        SimulatedMember slow = cluster.member("c");
        cluster.await(slow.group("t").submit(Tally.ONE));
        slow.stateMachine("t", Tally.class).onApply = () -> cluster.spend(ofMillis(100));

        long start = cluster.nanoTime();
        for (int i = 0; i < 500; i++) cluster.await(group.submit(new byte[40_000]));
        assertThat(ofNanos(cluster.nanoTime() - start)).isLessThan(ofSeconds(5));
        cluster.runFor(ofSeconds(3));
        assertThat(gauge(slow, "hedgerow.memory.bytes use unapplied")
                        + gauge(slow, "hedgerow.memory.bytes use undecided"))
                .isLessThan(budget);
        assertThat(gauge(cluster.member("a"), "hedgerow.peer.lag.slots member c"))
                .isGreaterThan(100);
    }

    @OnEveryProtocol
    void aLeaderWithASlowDiskStaysCorrectAndMetricsNameIt(Protocol protocol) {
        Script script = new Script(protocol);
        script.lead("a");
        script.member("a").disk().syncLatency(ofMillis(300));
        Load load = script.load(ofMillis(50), "b");
        script.runFor(ofSeconds(10));
        load.finish();
        assertThat(gauge(script.member("b"), "hedgerow.peer.sync.nanos member a"))
                .isGreaterThan(ofMillis(200).toNanos());
        assertThat(gauge(script.member("b"), "hedgerow.peer.sync.nanos member c"))
                .isLessThan(ofMillis(2).toNanos());

        long start = script.cluster.nanoTime();
        script.write("b", 20);
        if (protocol == Protocol.QUEPAXA)
            assertThat(ofNanos(script.cluster.nanoTime() - start)).isLessThan(ofMillis(300));
    }

    @OnEveryProtocol
    void aReplicaThatReceivesNothingForAWhileCostsTheOthersBoundedMemoryAndCatchesUp(Protocol protocol) {
        SimulatedCluster cluster = Script.builder()
                .stateMachine("tally", Tally::new)
                .segmentBytes(8 << 20)
                .start();
        cluster.createGroup("t", GroupOptions.of("tally").withProtocol(protocol));
        Group group = cluster.member("a").group("t");
        if (protocol != Protocol.MENCIUS) cluster.await(group.transferLeadership("a"));
        cluster.link("a", "c").block();

        long mostQueued = 0;
        for (int i = 0; i < 120; i++) {
            cluster.await(group.submit(new byte[250_000]));
            cluster.runFor(ofMillis(4));
            mostQueued = Math.max(mostQueued, gauge(cluster.member("a"), "hedgerow.peer.queued.bytes member c"));
        }

        assertThat(mostQueued).isBetween(1L << 20, 17L << 20);
        cluster.heal();
        assertThat(Tally.valueOf(cluster.await(cluster.member("c").group("t").query(Tally.ONE))))
                .isEqualTo(120);
    }

    @OnEveryProtocol
    void underTenTimesTheLoadThatItCanApplyAGroupKeepsItsPaceAndIsQuickAgainSoonAfter(Protocol protocol) {
        SimulatedCluster cluster =
                Script.builder().stateMachine("tally", Tally::new).start();
        cluster.createGroup("t", GroupOptions.of("tally").withProtocol(protocol));
        Group group = cluster.member("a").group("t");
        cluster.await(group.submit(Tally.ONE));
        cluster.runFor(ofSeconds(1));
        for (SimulatedMember member : cluster.members()) {
            member.stateMachine("t", Tally.class).onApply = () -> cluster.spend(ofMillis(1));
        }
        Map<String, Integer> outcomes = new TreeMap<>();

        for (int tick = 0; tick < 500; tick++) {
            for (int i = 0; i < 100; i++) {
                group.submit(Tally.ONE)
                        .whenComplete((result, failure) -> outcomes.merge(outcome(failure), 1, Integer::sum));
            }
            cluster.runFor(ofMillis(10));
        }

        assertThat(outcomes.get("done")).isGreaterThan(4000);
        cluster.runFor(ofSeconds(5));
        assertThat(outcomes).containsOnlyKeys("done", "OVERLOADED");
        long start = cluster.nanoTime();
        assertThat(Tally.valueOf(cluster.await(group.submit(Tally.ONE)))).isEqualTo(outcomes.get("done") + 2);
        assertThat(ofNanos(cluster.nanoTime() - start)).isLessThan(ofMillis(20));
    }

    private static String outcome(Throwable failure) {
        if (failure == null) return "done";
        return failure instanceof RejectedException refusal ? refusal.reason().name() : failure.toString();
    }
}
