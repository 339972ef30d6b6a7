package io.hedgerow.internal.mencius;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.mencius.Message.Suggest;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class SlowLinkTest {
    private static final Predicate<Envelope<Message>> SUGGESTION = envelope -> envelope.message() instanceof Suggest;

    @Test
    void aLargeSuggestionIsRepeatedEverMoreRarelyAndGetsThroughInTheEnd() {
        CoreCluster<Message, SlotOwners> cluster =
                new CoreCluster<>(new Mencius(), 3).start().settle();
        cluster.lose(envelope -> envelope.from() == 1 && envelope.to() != 1);

        cluster.propose(1, "x".repeat(100_000)).advance(ofSeconds(10));

        assertThat(cluster.messages(SUGGESTION.and(envelope -> envelope.to() == 2)))
                .isBetween(3L, 8L);
        cluster.release().advance(ofSeconds(5));
        assertThat(cluster.applied(2)).hasSize(1);
    }

    @Test
    void votersThatAreStuckAtTheSameSlotDoNotSendEachOtherWhatLiesBeyondIt() {
        CoreCluster<Message, SlotOwners> cluster =
                new CoreCluster<>(new Mencius(), 3).start().settle();
        cluster.lose(envelope -> envelope.from() == 1 || envelope.is(Message.Prepare.class));
        for (int command = 0; command < 3; command++)
            cluster.propose(2, "x".repeat(100_000) + command).settle();
        cluster.advance(ofSeconds(3));

        assertThat(cluster.messages(envelope -> envelope.is(Message.Tell.class)))
                .isGreaterThanOrEqualTo(2);
        assertThat(cluster.bytes(envelope -> envelope.is(Message.Tell.class))).isLessThan(100_000);
    }
}
