package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Bulk over long round trips. */
class DistanceTest {
    private static final Duration ONE_WAY = ofMillis(100);
    private static final int CHUNK_BYTES = 2_000;
    private static final int CHUNKS = 200;

    @OnEveryProtocol
    void aDistantMemberCatchesUpSeveralChunksToARoundTrip(Protocol protocol) {
        assertThat(fetchesFromAfar(protocol, 64 << 20)).isBetween(1L, CHUNKS / 4L);
    }

    @OnEveryProtocol
    void aSmallMemoryBudgetKeepsItToOneChunk(Protocol protocol) {
        assertThat(fetchesFromAfar(protocol, 8 * CHUNK_BYTES)).isGreaterThan(CHUNKS * 3L / 4);
    }

    @OnEveryProtocol
    void membersThatFillTheirWindowsDoNotMakeEachOtherShedVotes(Protocol protocol) {
        // Rabia decides one batch in three one-way delays, and there are 144.
        SimulatedCluster cluster = Script.builder()
                .callTimeout(ofSeconds(protocol == Protocol.RABIA ? 60 : 10))
                .segmentBytes(4 << 20)
                .memoryBudget(16 << 20)
                .batchLimits(16_384, 256 << 10)
                .stateMachine("tally", Tally::new)
                .eachLink(link -> link.delay(ONE_WAY))
                .start();
        cluster.createGroup("t", GroupOptions.of("tally").withProtocol(protocol));
        cluster.await(cluster.member("a").group("t").submit(Tally.ONE));
        cluster.runFor(ofSeconds(5));
        long shedBefore = cluster.events().getOrDefault("message.shed", 0L);

        List<CompletableFuture<Result>> calls = new ArrayList<>();
        for (SimulatedMember member : cluster.members()) {
            Group group = member.group("t");
            for (int call = 0; call < 48; call++) calls.add(group.submit(new byte[250 << 10]));
        }
        calls.forEach(cluster::await);

        assertThat(cluster.events().getOrDefault("message.shed", 0L)).isEqualTo(shedBefore);
    }

    /** It refuses the answers, so its repeats would only crowd out its requests to catch up. */
    @OnEveryProtocol
    void aMemberThatShedsVotesUntilItHasCaughtUpDoesNotRepeatItself(Protocol protocol) {
        int large = 100 << 10;
        Script script = new Script(
                protocol,
                builder -> builder.catchUp(100 << 20, CHUNK_BYTES)
                        .allowTinyLimits()
                        .memoryBudget(1 << 20));
        long missed = missFromAfar(script, 1_000, ofMillis(400));
        script.member("c").start().group(Script.GROUP);
        script.runFor(ofSeconds(5));
        for (int held = 0; held < 15; held++) {
            script.await(script.checked.submit(script.member("a"), script.group("a"), large));
        }
        script.runFor(ofSeconds(5));

        Link fromC = script.cluster.link("c", "a");
        long before = fromC.bytesSent();
        script.checked.submit(script.member("c"), script.group("c"), large);
        script.runFor(ofSeconds(20));

        assertThat(script.applied("c")).isLessThan(missed);
        assertThat(fromC.bytesSent() - before).isLessThan(2L * large);
        script.runFor(ofSeconds(120));
        script.write("c");
    }

    private static long fetchesFromAfar(Protocol protocol, long memoryBudget) {
        Script script = new Script(
                protocol,
                builder -> builder.catchUp(100 << 20, CHUNK_BYTES)
                        .allowTinyLimits()
                        .memoryBudget(memoryBudget));
        long last = missFromAfar(script, CHUNKS, ONE_WAY);

        script.member("c").start().group(Script.GROUP);
        script.cluster.runUntil(() -> script.applied("c") == last);
        return script.count("c", "catch_up.log");
    }

    /** Has c, which is far away and dead, miss some chunks of log. Returns the last position. */
    private static long missFromAfar(Script script, int chunks, Duration oneWay) {
        for (String near : List.of("a", "b")) {
            script.cluster.link(near, "c").delay(oneWay);
            script.cluster.link("c", near).delay(oneWay);
        }
        script.member("c").kill();
        for (int chunk = 0; chunk < chunks; chunk++) {
            script.await(script.checked.submit(script.member("a"), script.group("a"), CHUNK_BYTES));
        }
        return script.write("a");
    }
}
