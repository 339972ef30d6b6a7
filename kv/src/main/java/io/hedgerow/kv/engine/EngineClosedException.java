package io.hedgerow.kv.engine;

/** An {@link Engine}, or a view or cursor of it, was used after the engine had been closed. */
public final class EngineClosedException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    public EngineClosedException() {
        super("the store's engine is closed");
    }
}
