package io.hedgerow.api;

/** Why a node has {@linkplain Node#stopped stopped}: it was removed or replaced, so no restart on its data will help. */
public final class RemovedException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    public RemovedException(String message) {
        super(message);
    }
}
