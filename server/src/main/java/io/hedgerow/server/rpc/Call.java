package io.hedgerow.server.rpc;

import com.google.protobuf.Message;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Receiver;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One call of a {@link Method}, whatever its encoding. Everything happens on its {@link #loop}; once it has ended,
 * further responses are dropped.
 */
public abstract class Call implements Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(Call.class);
    private static final long MAX_UNREAD_BYTES = 64 << 20;

    /** Gets a call's requests. It may throw an {@link RpcException} to fail the call. */
    public interface Listener {
        void request(Message message);

        /** No more requests will come. */
        default void requestsEnded() {}

        /** The client has caught up, after {@link Call#isWritable} was false. */
        default void writable() {}
    }

    final Exchange exchange;
    final Method method;
    private final List<Runnable> cleanups = new ArrayList<>(2);
    private Listener listener = message -> {};
    private boolean requested;
    private boolean ended;

    Call(Exchange exchange, Method method) {
        this.exchange = exchange;
        this.method = method;
    }

    abstract void encode(Message response);

    abstract void encodeEnd(@Nullable RpcException failure);

    /** Metadata that the client sent with the call, or empty. */
    public abstract String metadata(String name);

    public final EventLoop loop() {
        return exchange.loop();
    }

    public final void send(Message response) {
        if (!ended) encode(response);
    }

    public final void finish() {
        if (end()) encodeEnd(null);
    }

    public final void fail(RpcException failure) {
        if (end()) encodeEnd(failure);
    }

    /** Whether to produce more responses now. */
    public final boolean isWritable() {
        return !ended && exchange.isWritable();
    }

    /** Runs a task when the call ends, in whatever way. */
    public final void onEnd(Runnable cleanup) {
        if (ended) cleanup.run();
        else cleanups.add(cleanup);
    }

    /** Runs a step on the loop, unless the call has ended by then. Any thread may call. */
    public final void execute(Runnable step) {
        if (!loop().isShuttingDown()) loop().execute(() -> attempt(step));
    }

    @Override
    public final void writable() {
        attempt(listener::writable);
    }

    @Override
    public final void aborted() {
        end();
    }

    final Call start() {
        attempt(() -> listener = method.handler().apply(this));
        return this;
    }

    final boolean hasEnded() {
        return ended;
    }

    final void deliver(Message request) {
        if (requested && method.shape() != Method.Shape.BOTH_STREAM) {
            throw Code.UNIMPLEMENTED.because("hedgerow: " + method.name() + " takes one request only");
        }
        if (exchange.unsentBytes() > MAX_UNREAD_BYTES) {
            throw Code.RESOURCE_EXHAUSTED.because(
                    "hedgerow: the client sends requests but does not read the responses");
        }
        requested = true;
        listener.request(request);
    }

    final void deliverEnd() {
        if (!requested && method.shape() != Method.Shape.BOTH_STREAM) {
            throw Code.UNIMPLEMENTED.because("hedgerow: the call ended before its request");
        }
        listener.requestsEnded();
    }

    final void attempt(Runnable step) {
        if (ended) return;
        try {
            step.run();
        } catch (RpcException failure) {
            fail(failure);
        } catch (RuntimeException bug) {
            LOG.error("A call of {} failed", method.name(), bug);
            fail(Code.INTERNAL.because("hedgerow: " + bug));
        }
    }

    static RpcException overloaded() {
        return Code.RESOURCE_EXHAUSTED.because("etcdserver: too many requests");
    }

    private boolean end() {
        if (ended) return false;
        ended = true;
        cleanups.forEach(Runnable::run);
        return true;
    }
}
