package io.hedgerow.api;

import org.jspecify.annotations.Nullable;

/** The call certainly took no effect and never will, so repeating it is safe. */
public final class RejectedException extends HedgerowException {
    private static final long serialVersionUID = 1;

    /** Why a call was rejected. Later versions may add reasons. */
    public enum Reason {
        /** The node's memory budget is spent. Try again shortly. */
        OVERLOADED,
        /** The command or query is over the size limit. */
        TOO_LARGE,
        /** The deadline passed first, usually because no majority can be reached. */
        TIMED_OUT,
        /** The node is closed, or this replica has halted or been deleted. */
        STOPPED,
        /** No group or member has that name, or a subscriber's next events are gone. */
        NOT_FOUND,
        /** The request contradicts the present state of the cluster. */
        CONFLICT,
        /** The state machine threw while answering a query. */
        QUERY_FAILED,
        /** A client asked a port that does not take the call. */
        FORBIDDEN
    }

    private final Reason reason;

    public RejectedException(Reason reason, String message) {
        this(reason, message, null);
    }

    public RejectedException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
