package io.hedgerow.internal.client;

import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** Makes calls that need no session, along one route. For any thread. */
record Caller(CallTracker tracker, Call.Route route) {
    /** Makes a user's call. */
    <T> CompletableFuture<T> call(Op op, int payloadBytes, Consumer<Encoder> fields, Function<Decoder, T> reader) {
        return admit(prepare(op, payloadBytes, fields, reader));
    }

    /** Makes a user's call that has no result. */
    CompletableFuture<Void> call(Op op, Consumer<Encoder> fields) {
        return callAtLevel(op.level(), op, fields, Caller::nothing);
    }

    /** Makes a user's call whose fields only a member that knows this format level can read. */
    <T> CompletableFuture<T> callAtLevel(int level, Op op, Consumer<Encoder> fields, Function<Decoder, T> reader) {
        PlainCall<T> call = prepare(op, 0, fields, reader);
        call.level = level;
        return admit(call);
    }

    /** Makes a call for the caller's own needs. It is not refused for want of memory, and completes on the loop. */
    <T> CompletableFuture<T> ownCall(Op op, Consumer<Encoder> fields, Function<Decoder, T> reader) {
        PlainCall<T> call = new PlainCall<>(op, route, 0, fields, reader, new CompletableFuture<>(), Runnable::run);
        call.own = true;
        tracker.admitAnyway(call);
        return call.future;
    }

    /** Makes a subscription's call. It has only one at a time, which is not refused for want of memory. */
    <T> CompletableFuture<T> standingCall(Op op, Consumer<Encoder> fields, Function<Decoder, T> reader) {
        PlainCall<T> call =
                new PlainCall<>(op, route, 0, fields, reader, new CompletableFuture<>(), tracker.callbacks());
        tracker.admitAnyway(call);
        return call.future;
    }

    <T> PlainCall<T> prepare(Op op, int payloadBytes, Consumer<Encoder> fields, Function<Decoder, T> reader) {
        return new PlainCall<>(
                op, route, payloadBytes, fields, reader, tracker.loop().newFuture(), tracker.callbacks());
    }

    <T> CompletableFuture<T> admit(PlainCall<T> call) {
        tracker.admit(call);
        return call.future;
    }

    @SuppressWarnings("NullAway") // null is the only Void
    static Void nothing(Decoder in) {
        return null;
    }
}
