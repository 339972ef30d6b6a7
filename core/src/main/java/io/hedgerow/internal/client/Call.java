package io.hedgerow.internal.client;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.Objects;
import java.util.concurrent.CompletionException;

/** One call of a client, through all its attempts. Once it has been admitted it belongs to the loop. */
abstract class Call {
    private static final int OVERHEAD_BYTES = 256;

    final Op op;
    /** The size of its command or query. */
    final int payloadBytes;

    /** Its place among the client's calls, which is also its number on the wire. */
    long number;

    long deadline;
    /** Whether the client made it for its own needs, so that no user waits for it. */
    boolean own;
    /** Whether some attempt may have taken effect. */
    boolean mayHaveHappened;
    /** How many members have said that they, or their replica, have stopped. */
    int timesStopped;
    /** Why the last attempt failed. */
    String setback = "";

    Call(Op op, int payloadBytes) {
        this.op = op;
        this.payloadBytes = payloadBytes;
    }

    static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException
                ? Objects.requireNonNullElse(failure.getCause(), failure)
                : failure;
    }

    long cost() {
        return (long) payloadBytes + OVERHEAD_BYTES;
    }

    /** A rejection, unless an earlier attempt makes that a lie. */
    HedgerowException failure(Reason reason, String why) {
        return mayHaveHappened ? new OutcomeUnknownException(why) : new RejectedException(reason, why);
    }

    /** Has the first attempt made, now or when its turn comes. */
    void begin(Dispatcher dispatcher) {
        dispatcher.send(this);
    }

    /** Has another attempt made, after one that failed for a reason that passes. */
    void retry(Dispatcher dispatcher) {
        dispatcher.afterPause(() -> dispatcher.send(this));
    }

    abstract void writeFields(Encoder out);

    /** Takes the fields of a successful reply. */
    abstract void answered(Decoder in, Dispatcher dispatcher);

    /** Tells whoever waits, on this very thread, of a call that the loop will never see, or never see again. */
    abstract void refused(HedgerowException refusal);

    /** Tells whoever waits. The dispatcher has let go of the call. */
    abstract void failed(HedgerowException failure);
}
