package io.hedgerow.spring;

/** The settings, the beans or the machine do not let the node start. The message says what to change. */
final class NodeStartException extends RuntimeException {
    private static final long serialVersionUID = 1;

    NodeStartException(String message) {
        super(message);
    }

    NodeStartException(String message, Throwable cause) {
        super(message, cause);
    }
}
