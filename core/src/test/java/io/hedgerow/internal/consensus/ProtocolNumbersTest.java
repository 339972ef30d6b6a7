package io.hedgerow.internal.consensus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProtocolNumbersTest {
    @Test
    void releasedProtocolsKeepTheirNumbers() {
        List<Protocol> released = List.of(Protocol.QUEPAXA, Protocol.MULTI_PAXOS, Protocol.RAFT, Protocol.MENCIUS);
        for (int number = 0; number < released.size(); number++) {
            assertThat(ProtocolNumbers.of(released.get(number))).isEqualTo(number);
            assertThat(read(number)).isEqualTo(released.get(number));
        }
    }

    @Test
    void anUnknownNumberIsBadInput() {
        assertThatThrownBy(() -> read(Protocol.values().length)).isInstanceOf(MalformedException.class);
    }

    private static Protocol read(int number) {
        return ProtocolNumbers.read(new Decoder(new byte[] {(byte) number}));
    }
}
