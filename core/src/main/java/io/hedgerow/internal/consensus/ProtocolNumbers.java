package io.hedgerow.internal.consensus;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.wire.Decoder;
import java.util.List;

/**
 * How a protocol is named on disk and in messages: by one byte, which is its place among {@link Protocol}'s constants.
 */
public final class ProtocolNumbers {
    private static final List<Protocol> BY_NUMBER = List.of(Protocol.values());

    private ProtocolNumbers() {}

    public static int of(Protocol protocol) {
        return BY_NUMBER.indexOf(protocol);
    }

    public static Protocol read(Decoder in) {
        return in.choice(BY_NUMBER);
    }
}
