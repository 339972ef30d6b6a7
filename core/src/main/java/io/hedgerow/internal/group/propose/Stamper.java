package io.hedgerow.internal.group.propose;

import io.hedgerow.internal.history.Stamp;
import org.jspecify.annotations.Nullable;

/** Where a {@link Submitter} gets its batches' stamps. Used on the loop. */
public interface Stamper {
    /** For a group whose commands have no use for time or versions. */
    Stamper NONE = new Stamper() {};

    /** Whether users' commands may leave now. If not, they would lack a stamp that they must have. */
    default boolean isReady(long now) {
        return true;
    }

    /** Whether the next stamp is worth a batch with no commands. */
    default boolean hasNews() {
        return false;
    }

    default @Nullable Stamp next(long now) {
        return null;
    }
}
