package io.hedgerow.internal.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.paxos.MultiPaxos;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HistoryChecksumTest {
    private static final int BODY_BYTES = 64;

    @Test
    void everyBitOfACommandStillShowsAHundredSlotsLater() {
        Set<Long> checksums = new HashSet<>(Set.of(checksumAfter(new byte[BODY_BYTES])));
        for (int bit = 0; bit < 8 * BODY_BYTES; bit++) {
            byte[] body = new byte[BODY_BYTES];
            body[bit / 8] = (byte) (1 << (bit % 8));
            checksums.add(checksumAfter(body));
        }
        assertThat(checksums).hasSize(1 + 8 * BODY_BYTES);
    }

    private static long checksumAfter(byte[] firstBody) {
        Configuration first = new Configuration(1, 1, Protocol.MULTI_PAXOS, Voters.of(List.of(1L)), List.of(), 1);
        History history = new History(protocol -> new MultiPaxos(), first, 0, 0);
        for (long slot = 1; slot <= 101; slot++) {
            Batch batch = new Batch(new BatchId(1, 1, slot), slot == 1 ? firstBody : new byte[BODY_BYTES]);
            history.advance(new Decision(slot - 1, slot, new Value(Value.NO_NOTE, List.of(batch))));
        }
        return history.checksum();
    }
}
