package io.hedgerow.internal.client;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.client.protocol.Replicas;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import org.jspecify.annotations.Nullable;

/** One call of a client, through all its attempts. Once it has been admitted it belongs to the loop. */
abstract class Call {
    private static final int OVERHEAD_BYTES = 256;

    /** What a call may ask of the tracker that holds it. */
    interface Sender {
        /** Queues an attempt, unless the call has ended. Attempts leave in the order of their calls. */
        void send(Call call);

        void afterPause(Runnable task);

        /** Forgets a call that is ending. Returns false if it had ended already. */
        boolean release(Call call);
    }

    /** Chooses where a call's attempts go. */
    interface Route {
        /**
         * The connection for the next attempt.
         *
         * @throws RejectedException if there can be none
         */
        Carrier carrierFor(Op op);

        /** Notes that the member at the end of this connection could not serve a call. */
        void avoid(Carrier carrier, String why);

        /** Notes that a call has run out of time, and says why it may have. */
        String timedOut(Call call);

        /** How many members there are to try. */
        int choices();

        /** Notes that a subscription got no events, as it would from a member that is cut off. */
        default void heardNothingNew() {}

        /** Takes in where a member says that the group lives. */
        default void learn(Replicas replicas) {}

        /** The id of the group whose replicas it chooses among, or 0. */
        default long group() {
            return 0;
        }
    }

    /** A connection to a member, with the attempts that wait for it or for an answer over it. */
    interface Carrier {
        void queue(Call call);

        /** Forgets the call's attempt, and returns whether that had been sent. */
        boolean withdraw(Call call);
    }

    final Op op;
    final Route route;

    /** That of its latest attempt. */
    @Nullable
    Carrier carrier;

    long sentAt;

    /** The format level that a member must know to be sent this call. */
    int level;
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

    Call(Op op, Route route, int payloadBytes) {
        this.op = op;
        this.route = route;
        level = op.level();
        this.payloadBytes = payloadBytes;
    }

    long cost() {
        return (long) payloadBytes + OVERHEAD_BYTES;
    }

    /** A rejection, unless an earlier attempt makes that a lie. */
    HedgerowException failure(Reason reason, String why) {
        return mayHaveHappened ? new OutcomeUnknownException(why) : new RejectedException(reason, why);
    }

    HedgerowException tooLarge(int limit) {
        return failure(Reason.TOO_LARGE, payloadBytes + " bytes are over the limit of " + limit);
    }

    /** Has the first attempt made, now or when its turn comes. */
    void begin(Sender sender) {
        sender.send(this);
    }

    /** Has another attempt made, after one that failed for a reason that passes. */
    void retry(Sender sender) {
        sender.afterPause(() -> sender.send(this));
    }

    abstract void writeFields(Encoder out);

    /** Takes the fields of a successful reply. */
    abstract void answered(Decoder in, Sender sender);

    /** Tells whoever waits, on this very thread, of a call that the loop will never see, or never see again. */
    abstract void refused(HedgerowException refusal);

    /** Tells whoever waits. The tracker has let go of the call. */
    abstract void failed(HedgerowException failure);
}
