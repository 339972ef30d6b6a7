package io.hedgerow.internal.wire;

/** Bytes that do not follow their format. From a peer this is an ordinary error, which ends the connection. */
public final class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public MalformedException(String message) {
        super(message);
    }
}
