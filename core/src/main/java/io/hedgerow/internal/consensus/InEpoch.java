package io.hedgerow.internal.consensus;

/** Names the instance of consensus that a {@link Host} serves. No core needs it: the simulator compares cores by it. */
public interface InEpoch {
    long group();

    long epoch();
}
