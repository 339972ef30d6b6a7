package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Tuning;
import java.util.List;

/**
 * Does to one computer's cores what their contract allows, and a network of byte streams hardly ever does: it loses
 * messages by their kind, and delivers old ones again, even to a later core.
 */
public interface Meddler {
    /** The settings that the cores see. */
    Tuning retune(Tuning given);

    /** Whether a message from another computer is lost. Its kind is the simple name of its class. */
    boolean loses(String sender, String kind);

    /**
     * Which of the latest messages for a core it gets again now, as indexes in any order.
     *
     * @param steps how many steps the core has taken since it started, or last stored a term or a promise
     */
    List<Integer> stragglers(int available, int steps);
}
