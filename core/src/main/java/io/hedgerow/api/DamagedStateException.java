package io.hedgerow.api;

import org.jspecify.annotations.Nullable;

/**
 * A {@link DiskStateMachine} has found that its files are not what it wrote. The replica then goes back to its last
 * checkpoint, or copies the state from another member. Never throw this for a bad command, which every replica would.
 */
public final class DamagedStateException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DamagedStateException(String what, @Nullable Throwable cause) {
        super(what, cause);
    }
}
