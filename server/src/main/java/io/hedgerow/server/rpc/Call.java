package io.hedgerow.server.rpc;

import com.google.protobuf.Message;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Receiver;
import io.hedgerow.server.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One call of a {@link Method}, whatever its encoding. Everything happens on its connection's loop; once it has ended,
 * further responses are dropped.
 */
public abstract class Call implements Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(Call.class);

    /** A response this short is written even to a client that is behind. */
    private static final int NEVER_HELD_BACK_BYTES = 4096;

    private static final int LIGHT_REQUEST_BYTES = 2048;

    /** Gets a call's requests. It may throw an {@link RpcException} to fail the call. */
    public interface Listener {
        void request(Message message);

        /** Stands in for a request that its caller had no right to make. */
        default void refused(RpcException refusal) {
            throw refusal;
        }

        /** No more requests will come. */
        default void requestsEnded() {}

        /** The client has caught up, after {@link Call#isWritable} was false. */
        default void writable() {}
    }

    final Exchange exchange;
    final Method method;
    private final CallMemory memory;
    private final Outbox outbox;
    private final List<Runnable> cleanups = new ArrayList<>(2);
    private Listener listener = message -> {};
    private @Nullable Runnable endOnceSent;
    private Caller caller = Caller.ANONYMOUS;
    private @Nullable Traffic traffic;
    private Code outcome = Code.CANCELLED;
    private int awaited;
    private boolean requested;
    private boolean ended;

    Call(Exchange exchange, Method method) {
        this.exchange = exchange;
        this.method = method;
        memory = new CallMemory(exchange);
        outbox = new Outbox(this, memory.replies);
    }

    abstract Pieces encode(Reply reply);

    /** Writes the next piece of a reply. {@code whole} says that it is both the first and the last. */
    abstract void write(byte[] piece, boolean whole);

    /** Writes a short response at once. */
    abstract void writeWhole(Message response);

    abstract void encodeEnd(@Nullable RpcException failure);

    /** Metadata that the client sent with the call, or empty. */
    public abstract String metadata(String name);

    /** The size of the largest reply that the encoding can carry. */
    public abstract long largestReply();

    public final Exchange exchange() {
        return exchange;
    }

    /** Who made the request that is being handled. */
    public final Caller caller() {
        return caller;
    }

    public final void setCaller(Caller identified) {
        caller = identified;
    }

    public final CallMemory memory() {
        return memory;
    }

    /** How the call ended. Until it has, and if it was broken off, that is {@link Code#CANCELLED}. */
    public final Code outcome() {
        return outcome == Code.CANCELLED && isOutOfTime() ? Code.DEADLINE_EXCEEDED : outcome;
    }

    boolean isOutOfTime() {
        return false;
    }

    public final void countIn(Traffic totals) {
        traffic = totals;
    }

    public final void send(Message response) {
        send(Reply.of(response));
    }

    public final void send(Reply reply) {
        if (ended) return;
        if (reply.size() > largestReply()) throw tooLarge(reply);
        if (traffic != null) traffic.sent().add(reply.size());
        if (outbox.isEmpty() && reply instanceof Reply.Whole whole && goesAtOnce(whole.size())) {
            writeWhole(whole.message());
        } else if (!outbox.add(reply)) {
            exchange.cancel();
        }
    }

    private boolean goesAtOnce(long size) {
        return size <= NEVER_HELD_BACK_BYTES || (size <= Pieces.PIECE_BYTES && exchange.isWritable());
    }

    public static RpcException tooLarge(Reply reply) {
        return Code.RESOURCE_EXHAUSTED.because(
                "hedgerow: a response of " + reply.size() + " bytes is too large for gRPC: ask for less at a time");
    }

    /** Ends the call, after the responses that were sent before. */
    public final void finish() {
        endWith(null);
    }

    public final void fail(RpcException failure) {
        endWith(failure);
    }

    /** Whether to produce more responses now. */
    public final boolean isWritable() {
        return !ended && outbox.isEmpty() && exchange.isWritable();
    }

    /** Runs a task when the call ends, in whatever way. Its last responses may still be on their way then. */
    public final void onEnd(Runnable cleanup) {
        if (ended) cleanup.run();
        else cleanups.add(cleanup);
    }

    /** Runs a step on the loop, unless the call has ended by then. Any thread may call. */
    public final void execute(Runnable step) {
        exchange.execute(() -> attempt(step));
    }

    /**
     * Goes on with the result of some work, on the loop, unless the call has ended by then. The call's memory stays
     * reserved meanwhile even if it has, or a client could start work without limit by cancelling it.
     */
    public final <T> void after(CompletableFuture<T> work, BiConsumer<T, @Nullable Throwable> next) {
        awaited++;
        work.whenComplete((value, failure) -> exchange.execute(() -> {
            awaited--;
            exchange.stopOnError(failure);
            attempt(() -> next.accept(value, failure));
            releaseIfOver();
        }));
    }

    @Override
    public final void writable() {
        outbox.drain();
        if (!outbox.isEmpty()) return;
        Runnable last = endOnceSent;
        endOnceSent = null;
        if (last != null) last.run();
        else attempt(listener::writable);
        releaseIfOver();
    }

    @Override
    public final void aborted() {
        endOnceSent = null;
        outbox.clear();
        end();
        releaseIfOver();
    }

    final Call start() {
        attempt(() -> {
            Memory all = exchange.memory();
            boolean unary = method.shape() == Method.Shape.UNARY;
            if (!exchange.chargeTo(unary ? all.requests() : all.connections())) throw overloaded();
            exchange.awaitClient();
            listener = method.handler().apply(this);
        });
        return this;
    }

    final boolean hasEnded() {
        return ended;
    }

    /** Reserves memory for a request, and only then has it parsed, if there is any, and handled. */
    final void deliver(MemoryEstimate estimate, Supplier<Optional<Message>> parser) {
        // A stream's listener reserves what it keeps, so its light requests get through when others have used up the
        // room.
        boolean streamed = method.shape() == Method.Shape.BOTH_STREAM;
        long reserved = streamed && estimate.untilAnswered() <= LIGHT_REQUEST_BYTES ? 0 : estimate.untilAnswered();
        if (reserved > 0) memory.takeForRequest(reserved);
        boolean fitted = exchange.memory()
                .scratch()
                .tryRun(estimate.whileParsed(), () -> parser.get().ifPresent(this::deliver));
        if (!fitted) throw CallMemory.requestTooHeavy();
        if (streamed) memory.giveBackForRequest(reserved);
    }

    final void deliver(Message request) {
        if (requested && method.shape() != Method.Shape.BOTH_STREAM) {
            throw Code.UNIMPLEMENTED.because("hedgerow: " + method.name() + " takes one request only");
        }
        requested = true;
        if (traffic != null) traffic.received().add(request.getSerializedSize());
        exchange.stopAwaitingClient();
        listener.request(request);
    }

    final boolean wasRequested() {
        return requested;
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
            exchange.stopOnError(bug);
            LOG.error("A call of {} failed", method.name(), bug);
            fail(Code.INTERNAL.because("hedgerow: " + bug));
        }
    }

    static RpcException overloaded() {
        return Code.RESOURCE_EXHAUSTED.because("etcdserver: too many requests");
    }

    private void endWith(@Nullable RpcException failure) {
        if (ended) return;
        outcome = failure == null ? Code.OK : failure.code();
        end();
        if (outbox.isEmpty()) encodeEnd(failure);
        else endOnceSent = () -> encodeEnd(failure);
        releaseIfOver();
    }

    private void end() {
        if (ended) return;
        ended = true;
        cleanups.forEach(Runnable::run);
    }

    private void releaseIfOver() {
        if (ended && awaited == 0 && outbox.isEmpty()) memory.close();
    }
}
