package io.hedgerow.internal.consensus;

/**
 * A message on its way.
 *
 * @param message what the receiver will get: for another member, the result of encoding and decoding it
 * @param bytes its encoded size; 0 if it is addressed to its sender
 */
public record Envelope<M>(long from, long to, M message, int bytes) {
    public boolean is(Class<?> type) {
        return type.isInstance(message);
    }

    public boolean isLocal() {
        return from == to;
    }

    public boolean between(long sender, long receiver) {
        return from == sender && to == receiver;
    }

    @Override
    public String toString() {
        return from + "->" + to + " " + message;
    }
}
