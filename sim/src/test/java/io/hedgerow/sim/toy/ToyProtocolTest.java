package io.hedgerow.sim.toy;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.world.SimulatedComputer;
import io.hedgerow.sim.internal.world.Tap;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The runtime runs a protocol that it has never heard of, and that lies wholly in this package. {@link Protocol} is a
 * closed list, so the toy borrows one constant for its name and number. The runtime knows nothing else of a constant.
 */
class ToyProtocolTest {
    private static final Protocol TOY = Protocol.MENCIUS;
    private static final String GROUP = "text";
    private static final Tap WITH_TOY = new Tap() {
        @Override
        public Algorithm<?, ?> algorithm(Protocol protocol) {
            return protocol == TOY ? new FixedSequencer() : Tap.NONE.algorithm(protocol);
        }
    };

    private final SimulatedCluster cluster = SimulatedCluster.withSeed(1)
            .members("a", "b", "c")
            .stateMachine(GROUP, Text::new)
            .retention(20, ofHours(1), 1 << 30)
            .segmentBytes(4096)
            .eachComputer(computer -> ((SimulatedComputer) computer).tapWith(() -> WITH_TOY))
            .start();

    private SimulatedMember sequencer;
    private SimulatedMember second;
    private SimulatedMember third;

    @BeforeEach
    void createTheGroup() {
        cluster.createGroup(GROUP, GroupOptions.of(GROUP).withProtocol(TOY));
        cluster.await(append(cluster.member("a"), "<"));
        List<SimulatedMember> members = new ArrayList<>(cluster.members());
        sequencer = cluster.member(
                cluster.await(members.get(0).group(GROUP).status()).leader());
        members.remove(sequencer);
        second = members.get(0);
        third = members.get(1);
    }

    @Test
    void everyMemberWritesAndReads() {
        for (SimulatedMember member : cluster.members()) cluster.await(append(member, member.name()));

        assertAllRead("<abc");
        assertThat(cluster.events().get("toy.decided")).isGreaterThanOrEqualTo(4);
    }

    @Test
    void aWriteWaitsForAQuorum() {
        second.kill();
        third.kill();
        CompletableFuture<Result> write = append(sequencer, "x");
        cluster.runFor(ofSeconds(2));
        assertThat(write).isNotDone();

        second.start();
        third.start();
        cluster.await(write);
        assertAllRead("<x");
    }

    @Test
    void aForwardedWriteOutlivesTheSequencer() {
        CompletableFuture<Result> write = append(second, "x");
        sequencer.crash();
        cluster.runFor(ofSeconds(2));
        sequencer.start();

        cluster.await(write);
        assertAllRead("<x");
    }

    @Test
    void acknowledgedWritesSurviveAPowerCut() {
        cluster.await(append(second, "x"));
        cluster.members().forEach(SimulatedMember::crash);
        cluster.members().forEach(SimulatedMember::start);

        assertAllRead("<x");
        cluster.await(append(third, "y"));
        assertAllRead("<xy");
    }

    @Test
    void aMemberCatchesUpFromTheLogOrFromASnapshot() {
        third.kill();
        cluster.await(append(second, "x"));
        third.start();
        assertAllRead("<x");
        assertThat(cluster.events()).containsKey("catch_up.log").doesNotContainKey("catch_up.snapshot");

        third.kill();
        for (int i = 0; i < 300; i++) cluster.await(append(second, "y"));
        cluster.runFor(ofSeconds(15));
        third.start();
        assertAllRead("<x" + "y".repeat(300));
        assertThat(cluster.events()).containsKey("catch_up.snapshot");
    }

    @Test
    void theGroupSwitchesToAShippedProtocolAndBack() {
        cluster.await(second.group(GROUP).switchProtocol(Protocol.RAFT));
        long decidedByToy = cluster.events().get("toy.decided");
        cluster.await(append(second, "x"));
        cluster.await(second.group(GROUP).switchProtocol(TOY));
        cluster.await(append(third, "y"));

        assertAllRead("<xy");
        assertThat(cluster.events().get("toy.decided")).isGreaterThan(decidedByToy);
    }

    private static CompletableFuture<Result> append(SimulatedMember member, String text) {
        return member.group(GROUP).submit(text.getBytes(StandardCharsets.UTF_8));
    }

    private void assertAllRead(String expected) {
        for (SimulatedMember member : cluster.members()) {
            Result read = cluster.await(member.group(GROUP).query(new byte[1]));
            assertThat(read.reply()).asString(StandardCharsets.UTF_8).isEqualTo(expected);
        }
    }

    /** Every command in order, so that one that is lost, repeated or moved shows. */
    private static final class Text implements StateMachine {
        private String text = "";

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            text += StandardCharsets.UTF_8.decode(command);
            return new byte[0];
        }

        @Override
        public byte[] query(ByteBuffer query) {
            return text.getBytes(StandardCharsets.UTF_8);
        }

        @Override
        public Snapshot snapshot() {
            byte[] image = text.getBytes(StandardCharsets.UTF_8);
            return out -> out.write(image);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
