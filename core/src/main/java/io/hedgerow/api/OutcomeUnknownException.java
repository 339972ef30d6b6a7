package io.hedgerow.api;

/** The call may have taken effect, or may yet, at most once. Repeating it could apply it twice. */
public final class OutcomeUnknownException extends HedgerowException {
    private static final long serialVersionUID = 1;

    public OutcomeUnknownException(String message) {
        super(message, null);
    }
}
