package io.hedgerow.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.raft.Message.Accepted;
import io.hedgerow.internal.raft.Message.Append;
import io.hedgerow.internal.raft.Message.ChangeVoters;
import io.hedgerow.internal.raft.Message.Forward;
import io.hedgerow.internal.raft.Message.Heartbeat;
import io.hedgerow.internal.raft.Message.HeartbeatReply;
import io.hedgerow.internal.raft.Message.LogReply;
import io.hedgerow.internal.raft.Message.LogRequest;
import io.hedgerow.internal.raft.Message.Nudge;
import io.hedgerow.internal.raft.Message.Outdated;
import io.hedgerow.internal.raft.Message.PreVote;
import io.hedgerow.internal.raft.Message.PreVoteReply;
import io.hedgerow.internal.raft.Message.ReadReply;
import io.hedgerow.internal.raft.Message.ReadRequest;
import io.hedgerow.internal.raft.Message.Rejected;
import io.hedgerow.internal.raft.Message.Relayed;
import io.hedgerow.internal.raft.Message.RequestVote;
import io.hedgerow.internal.raft.Message.TimeoutNow;
import io.hedgerow.internal.raft.Message.Transfer;
import io.hedgerow.internal.raft.Message.Verdict;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class MessageCodecTest {
    private static final Batch BATCH = new Batch(new BatchId(-7, 2, 3), new byte[] {42});
    private static final EntryId POINT = new EntryId(300, 4);
    private static final List<Entry> ENTRIES =
            List.of(Entry.ofBatches(4, List.of(BATCH)), Entry.ofVoters(5, new Voters(List.of(1L), List.of(-2L))));
    private static final List<Message> SAMPLES = List.of(
            new Append(5, POINT, ENTRIES, 299),
            new Accepted(5, 302),
            new Heartbeat(5, 6, POINT, true),
            new HeartbeatReply(5, 6, true),
            new Forward(List.of(BATCH)),
            new ReadRequest(-7, 2, 9),
            new ReadReply(new ReadRequest(-7, 2, 9), 300),
            new Rejected(5, 301, POINT),
            new Outdated(6),
            new PreVote(6, POINT),
            new PreVoteReply(6, 5, Verdict.LOG_BEHIND),
            new RequestVote(6, POINT, true),
            new Message.Vote(6),
            new TimeoutNow(5),
            new LogRequest(POINT),
            new LogReply(POINT, ENTRIES, new EntryId(302, 5)),
            new Nudge(),
            new Transfer(-7),
            new ChangeVoters(List.of(1L), List.of(2L, 3L)),
            new Relayed(new Transfer(-7)));

    @Test
    void everyKindKeepsItsTagAndComesBackTheSame() {
        for (Message message : SAMPLES) {
            byte[] bytes = encode(message);
            assertThat((int) bytes[0]).isEqualTo(SAMPLES.indexOf(message));
            assertThat(MessageCodec.read(new Decoder(bytes))).isEqualTo(message);
        }
    }

    @Test
    void aTruncatedMessageIsMalformed() {
        for (Message message : SAMPLES) {
            byte[] bytes = encode(message);
            for (int length = 0; length < bytes.length; length++) assertMalformed(Arrays.copyOf(bytes, length));
        }
    }

    @Test
    void anUnknownKindAndANestedRelayAreMalformed() {
        assertMalformed(new byte[] {(byte) SAMPLES.size()});
        byte[] nested = new byte[100_000];
        Arrays.fill(nested, encode(new Relayed(new Transfer(1)))[0]);
        assertMalformed(nested);
    }

    private static void assertMalformed(byte[] bytes) {
        assertThatThrownBy(() -> MessageCodec.read(new Decoder(bytes))).isInstanceOf(MalformedException.class);
    }

    private static byte[] encode(Message message) {
        Encoder out = new Encoder();
        MessageCodec.write(message, out);
        return out.toByteArray();
    }
}
