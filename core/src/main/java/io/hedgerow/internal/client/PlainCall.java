package io.hedgerow.internal.client;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.group.base.Route;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A call that needs no session. */
final class PlainCall<T extends @Nullable Object> extends Call {
    final CompletableFuture<T> future;

    private final Consumer<Encoder> fields;
    private final Function<Decoder, T> reader;
    private final Executor completer;

    PlainCall(
            Op op,
            Route route,
            int payloadBytes,
            Consumer<Encoder> fields,
            Function<Decoder, T> reader,
            CompletableFuture<T> future,
            Executor completer) {
        super(op, route, payloadBytes);
        this.fields = fields;
        this.reader = reader;
        this.future = future;
        this.completer = completer;
    }

    @Override
    void writeFields(Encoder out) {
        fields.accept(out);
    }

    @Override
    void answered(Decoder in, Sender sender) {
        T result = reader.apply(in);
        sender.release(this);
        completer.execute(() -> future.complete(result));
    }

    @Override
    void refused(HedgerowException refusal) {
        future.completeExceptionally(refusal);
    }

    @Override
    void failed(HedgerowException failure) {
        completer.execute(() -> future.completeExceptionally(failure));
    }
}
