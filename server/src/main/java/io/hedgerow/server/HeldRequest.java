package io.hedgerow.server;

import io.hedgerow.server.http.Body;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Receiver;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a request that came while the member was starting, for a few seconds, so that its client need not retry. */
final class HeldRequest implements Receiver {
    static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final int MAX_HELD_BYTES = 4 << 20;

    private final Supplier<Receiver> destination;
    private final Body body;
    private @Nullable Receiver released;
    private boolean ended;

    HeldRequest(Exchange exchange, CompletableFuture<?> ready, Supplier<Receiver> destination) {
        this.destination = destination;
        body = new Body(exchange);
        ready.copy()
                .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((done, failure) -> exchange.execute(this::release));
    }

    private Receiver release() {
        if (released == null) {
            released = destination.get();
            released.data(Unpooled.wrappedBuffer(body.take()));
            if (ended) released.requestEnded();
        }
        return released;
    }

    @Override
    public void data(ByteBuf bytes) {
        boolean held = released == null
                && body.length() < MAX_HELD_BYTES
                && body.append(bytes, bytes.readableBytes(), MAX_HELD_BYTES);
        if (!held) release().data(bytes);
    }

    @Override
    public void requestEnded() {
        if (released != null) released.requestEnded();
        ended = true;
    }

    @Override
    public void writable() {
        if (released != null) released.writable();
    }

    @Override
    public void aborted() {
        if (released != null) released.aborted();
        released = Receiver.NONE;
        body.take();
    }
}
