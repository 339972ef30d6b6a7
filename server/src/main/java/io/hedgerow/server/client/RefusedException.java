package io.hedgerow.server.client;

import java.io.IOException;

/** A server answered a call with an error. The message has its own words. */
public final class RefusedException extends IOException {
    private static final long serialVersionUID = 1;

    private final int status;

    RefusedException(int status, String message) {
        super(message);
        this.status = status;
    }

    /** The HTTP status. */
    int status() {
        return status;
    }

    boolean says(String words) {
        return String.valueOf(getMessage()).contains(words);
    }
}
