package io.hedgerow.api;

import org.jspecify.annotations.Nullable;

/** A call that did not end as done. Its type says whether it might have taken effect. */
public abstract sealed class HedgerowException extends RuntimeException
        permits RejectedException, OutcomeUnknownException {
    private static final long serialVersionUID = 1;

    HedgerowException(String message, @Nullable Throwable cause) {
        // No stack trace: it would show only Hedgerow's own threads, and overload makes these by the million.
        super(message, cause, false, false);
    }
}
