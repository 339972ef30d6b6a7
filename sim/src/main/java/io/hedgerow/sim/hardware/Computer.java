package io.hedgerow.sim.hardware;

import java.time.Duration;

/** The hardware under one member. It outlives the processes that run on it, and its settings may change at any time. */
public interface Computer {
    String name();

    Disk disk();

    /** Has a thread that is given work start within this time: 20 microseconds unless set. */
    Computer threadDelay(Duration atMost);

    /** Has a thread that is given work, with this chance, stall first for a random time. */
    Computer stalls(double chance, Duration atMost);

    /** Charges the node's event loop for each send and each receipt, which may hold several messages. Free unless set. */
    Computer processorCost(Duration perSend, double nanosPerByte);

    /** Limits what all connections together send; what they receive is not limited. Unlimited unless set. */
    Computer bandwidth(long bytesPerSecond);

    /** Makes the monotonic clock run fast or slow by this share, from -0.01 to 0.01: the range that leases allow. */
    Computer clockDrift(double share);

    /** Sets the time of day wrong by this much, ahead or behind. The monotonic clock stays as it is. */
    Computer timeOfDayError(Duration error);

    long bytesSent();

    long bytesReceived();

    /** How often a node here has written to a connection. */
    long sends();
}
