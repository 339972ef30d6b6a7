package io.hedgerow.lab.load;

import java.util.List;

/** A replicated system as a {@link Benchmark} sees it. One thread makes all calls. */
public interface Target extends Sink {
    /** Waits until there is a leader, and sends later commands there. */
    void aimAtLeader() throws InterruptedException;

    /** Whether the member last aimed at leads now. */
    boolean leaderKept();

    /** How many commands each replica has applied. */
    List<Long> applied();
}
