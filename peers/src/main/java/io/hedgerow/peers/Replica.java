package io.hedgerow.peers;

import io.hedgerow.lab.load.Sink;
import java.io.Closeable;

/** One member of a peer's cluster. The client's thread makes all calls but {@link #close}. */
interface Replica extends Sink, Closeable {
    boolean leads();

    long applied();
}
