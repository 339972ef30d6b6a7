package io.hedgerow.internal.raft;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.raft.Message.Append;
import io.hedgerow.internal.raft.Message.Heartbeat;
import io.hedgerow.internal.raft.Message.HeartbeatReply;
import io.hedgerow.internal.raft.Message.ReadReply;
import io.hedgerow.internal.raft.Message.ReadRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

class RaftReadTest extends RaftScript {
    @Test
    void aReadAtTheLeaderTakesOneRoundTripAndWaitsForNoDisk() {
        start(3, 0);
        cluster.members().forEach(cluster::stallDisk);
        long read = cluster.linkDelay(ofMillis(5))
                .propose(2, "x")
                .advance(ofMillis(20))
                .read(1);

        cluster.runUntil(() -> cluster.host(1).canRead(read), ofMillis(10));
    }

    @Test
    void aNewLeaderServesNoReadBeforeItsNoOpCommits() {
        startByHand(3, 0);
        loseOnly(kind(Heartbeat.class));
        cluster.propose(1, "x").settle().crash(1);
        loseOnly(kind(Append.class));
        elect(2);
        long read = cluster.read(2);
        cluster.advance(TICK);
        assertThat(cluster.host(2).canRead(read)).isFalse();

        assertAllEndWith("x");
        assertThat(cluster.host(2).canRead(read)).isTrue();
    }

    @Test
    void aRestartedSoleVoterServesNoReadBeforeItsNoOpCommits() {
        start(1, 0);
        cluster.propose(1, "x").settle().crash(1).restart(1).sync(1).deliver(1, 1);
        assertThat(leads(1)).isTrue();
        long read = cluster.read(1);
        assertThat(cluster.host(1).canRead(read)).isFalse();

        cluster.settle();
        assertThat(cluster.host(1).canRead(read)).isTrue();
    }

    @Test
    void lateRepliesToAnEarlierRoundDoNotConfirmADeposedLeader() {
        startByHand(3, 0);
        cluster.hold(kind(HeartbeatReply.class)).read(1);
        List<Envelope<Message>> late = cluster.settle().take(kind(HeartbeatReply.class));
        deposeMemberOneUnnoticed();

        long read = cluster.read(1);
        cluster.deliver(late).deliver(late);
        assertThat(cluster.host(1).canRead(read)).isFalse();
        assertAllEndWith("x");
        assertThat(cluster.host(1).canRead(read)).isTrue();
    }

    @Test
    void aLearnersReplyConfirmsNothing() {
        startByHand(3, 1);
        deposeMemberOneUnnoticed();

        long read = cluster.read(1);
        cluster.deliver(List.of(new Envelope<>(4, 1, new HeartbeatReply(1, 100, false), 0)));
        assertThat(cluster.host(1).canRead(read)).isFalse();
    }

    @Test
    void aQuietLeaderThatWasDeposedServesNoRead() {
        startByHand(3, 0);
        cluster.advance(RECOVERY);
        deposeMemberOneUnnoticed();

        long read = cluster.read(1);
        cluster.advance(RECOVERY);
        assertThat(cluster.host(1).canRead(read)).isFalse();
    }

    @Test
    void anAnswerFromBeforeARestartServesNoLaterRead() {
        start(3, 0);
        cluster.hold(kind(ReadReply.class)).read(3);
        List<Envelope<Message>> late = cluster.settle().take(kind(ReadReply.class));
        cluster.crash(3).propose(1, "x").settle().restart(3);
        long read = cluster.read(3);
        // The harness never reuses an id, as the runtime's may after a restart.
        ReadReply old = (ReadReply) late.get(0).message();
        ReadRequest reused = new ReadRequest(3, old.request().incarnation(), read);
        cluster.deliver(List.of(new Envelope<>(1, 3, new ReadReply(reused, old.index()), 0)));

        assertThat(cluster.host(3).canRead(read)).isFalse();
    }

    private void deposeMemberOneUnnoticed() {
        loseOnly(from(1).or(to(1)));
        elect(2);
        cluster.propose(2, "x").settle();
        assertThat(leads(1)).isTrue();
    }
}
