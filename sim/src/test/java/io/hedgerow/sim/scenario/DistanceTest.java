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
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Bulk over long round trips. */
class DistanceTest {
    private static final Duration ONE_WAY = ofMillis(100);

    @OnEveryProtocol
    void aDistantMemberCatchesUpSeveralChunksToARoundTrip(Protocol protocol) {
        int chunkBytes = 2_000;
        int chunks = 200;
        Script script = new Script(protocol, builder -> builder.catchUp(100 << 20, chunkBytes));
        for (String near : List.of("a", "b")) {
            script.cluster.link(near, "c").delay(ONE_WAY);
            script.cluster.link("c", near).delay(ONE_WAY);
        }
        script.member("c").kill();
        for (int chunk = 0; chunk < chunks; chunk++) {
            script.await(script.checked.submit(script.member("a"), script.group("a"), chunkBytes));
        }
        long last = script.write("a");

        script.member("c").start().group(Script.GROUP);
        script.cluster.runUntil(() -> script.applied("c") == last);

        assertThat(script.count("c", "catch_up.log")).isBetween(1L, chunks / 4L);
    }

    @OnEveryProtocol
    void membersThatFillTheirWindowsDoNotMakeEachOtherShedVotes(Protocol protocol) {
        SimulatedCluster cluster = Script.builder()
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
}
