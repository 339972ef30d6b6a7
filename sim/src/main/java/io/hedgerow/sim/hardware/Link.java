package io.hedgerow.sim.hardware;

import java.time.Duration;

/** One direction of the path between two computers. Its settings may change at any time. */
public interface Link {
    /** The one-way delay of what is sent from now on: 100 microseconds unless set. A stream never overtakes itself. */
    Link delay(Duration oneWay);

    /** Adds a random time, up to this, to each delay. */
    Link jitter(Duration atMost);

    /** Has each send, with this chance, be lost, repeated later, or overtaken: worse than TCP, to test the protocols. */
    Link mangle(double chance);

    /** Has each send, with this chance, arrive in pieces that are cut anywhere. */
    Link split(double chance);

    /** Makes this a black hole: nothing arrives and nobody is told. Streams that outlast it resume, as TCP's do. */
    void block();

    void unblock();

    boolean isBlocked();

    /** Resets the open connections between the two computers. What is under way on them is lost. */
    void resetConnections();

    long bytesSent();
}
