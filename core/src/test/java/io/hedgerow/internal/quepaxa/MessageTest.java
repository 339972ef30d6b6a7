package io.hedgerow.internal.quepaxa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.ValueId;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class MessageTest {
    private static final Batch ONE = new Batch(new BatchId(7, 1, 1), new byte[] {1, 2});
    private static final Batch TWO = new Batch(new BatchId(8, 2, -1), new byte[] {3});
    private static final Value VALUE =
            new Value(new LeaderChange(3, 7, 2, LeaderChange.Reason.SURVEY, 900).toNote(), List.of(ONE, TWO));
    private static final List<Message> EACH_KIND = List.of(
            new Message.Record(9, 4, 2, Proposal.TOP, new PackedValue(VALUE.id(), List.of(TWO))),
            new Message.Recorded(9, 4, 2, 6, 77, VALUE),
            new Message.Need(9, 4),
            new Message.Echo(9),
            new Message.Decided(9, PackedValue.nameOnly(VALUE.id())),
            new Message.Forward(3, 500, true, List.of(ONE)),
            new Message.Spread(List.of(ONE, TWO)),
            new Message.Plea(3, true, List.of()),
            new Message.Invite(3, LeaderChange.Reason.TRIAL),
            new Message.Volunteer(3, LeaderChange.Reason.BEST, 2, 5),
            new Message.Read(new QuorumReads.Poll(QuorumReads.Kind.ANSWER, 2, 11, 9)));

    @Test
    void everyKindSurvivesTheWire() {
        assertThat(EACH_KIND).hasSameSizeAs(Message.class.getPermittedSubclasses());
        for (Message message : EACH_KIND) {
            assertThat(Message.read(new Decoder(encode(message)))).isEqualTo(message);
        }
    }

    @Test
    void aTruncatedMessageIsMalformed() {
        for (Message message : EACH_KIND) {
            byte[] bytes = encode(message);
            for (int length = 0; length < bytes.length; length++) assertMalformed(Arrays.copyOf(bytes, length));
        }
    }

    @Test
    void soAreAnUnknownTagAStepBeforeTheFirstAndANoteThatIsNoChangeOfLeader() {
        assertMalformed(new byte[] {99});
        assertMalformed(encode(new Message.Need(9, 3)));
        assertMalformed(encode(new Message.Decided(9, PackedValue.nameOnly(new ValueId(new byte[] {1}, List.of())))));
    }

    private static void assertMalformed(byte[] bytes) {
        assertThatThrownBy(() -> Message.read(new Decoder(bytes))).isInstanceOf(MalformedException.class);
    }

    private static byte[] encode(Message message) {
        Encoder out = new Encoder();
        message.write(out);
        return out.toByteArray();
    }
}
