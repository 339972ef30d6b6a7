package io.hedgerow.internal.net;

import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** A transport that accepts streams at further addresses, besides the one at which it is asked to. */
public record SeveralAddresses(Transport transport, List<String> further) implements Transport {
    @Override
    public void listen(String address, Function<Connection, Receiver> onAccepted) throws IOException {
        transport.listen(address, onAccepted);
        for (String other : further) transport.listen(other, onAccepted);
    }

    @Override
    public void connect(String address, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed) {
        transport.connect(address, onOpened, onFailed);
    }

    @Override
    public void close() throws IOException {
        transport.close();
    }
}
