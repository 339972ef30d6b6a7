package io.hedgerow.internal.node;

import io.hedgerow.api.Node;
import java.util.concurrent.CompletableFuture;

/** A member of either kind, with what the simulator needs of it besides the calls that any user has. */
public interface RunningNode extends Node {
    /** Stops the node without waiting. The future completes once its files and state machines are closed. */
    CompletableFuture<Void> stop();

    /** Whether no change of members and no repair is under way here, and all is saved. */
    boolean isSettled();

    /** The format level that this member's directory is tied to. */
    int pinnedLevel();
}
