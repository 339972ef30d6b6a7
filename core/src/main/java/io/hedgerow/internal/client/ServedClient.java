package io.hedgerow.internal.client;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.Answer;
import io.hedgerow.internal.client.protocol.Codecs;
import io.hedgerow.internal.client.protocol.FramedStream;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.env.PeerCertificate;
import io.hedgerow.internal.future.Futures;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.spi.Transport;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A member's end of one client's connection: it takes requests on the loop, and answers each exactly once, from
 * whichever thread completes it.
 */
final class ServedClient implements Transport.Receiver, FramedStream.Handler {
    private static final int MAX_GREETING_BYTES = 1 << 10;

    private static final long WITHHOLD_AFTER_BYTES = 16 << 20;
    private static final int SMALL_REPLY_BYTES = 4 << 10;

    /** What the connections of one port share. */
    interface Port {
        int maxRequestBytes();

        /** Rejects a call that the holder of this certificate may not make here. */
        void authorize(@Nullable PeerCertificate certificate, Op op);

        /** Notes bytes that arrived or are to be sent, from any thread. */
        void moved(long bytes);

        void left(ServedClient client);

        /** Logs why a client was dropped. */
        void warn(String remote, String why);
    }

    final FramedStream stream;
    final @Nullable PeerCertificate certificate;

    final Visitor visitor;
    private final Port port;
    private final @Nullable RequestHandler requests;
    private final AtomicInteger unbudgetedCalls = new AtomicInteger();
    private boolean greeted;

    /** {@code requests} is null if the node is still starting. */
    ServedClient(Port port, Transport.Connection connection, Loop loop, @Nullable RequestHandler requests) {
        this.port = port;
        this.requests = requests;
        stream = new FramedStream(connection, loop, this);
        visitor = new Visitor(stream);
        certificate = PeerCertificate.of(connection);
    }

    boolean isGreeted() {
        return greeted;
    }

    @Override
    public void received(ByteBuffer bytes) {
        port.moved(bytes.remaining());
        stream.received(bytes);
    }

    @Override
    public int maxFrameBytes() {
        return greeted ? port.maxRequestBytes() : MAX_GREETING_BYTES;
    }

    @Override
    public void frame(Decoder in) {
        long id = in.varint();
        Op op = in.choice(Op.ALL);
        if (!greeted && op != Op.GREET) throw new MalformedException("it did not begin with a greeting");
        // Names and lists take many times their bytes once they are read.
        if (op != Op.SUBMIT && op != Op.QUERY && in.remaining() > FramedStream.REQUEST_OVERHEAD_BYTES) {
            throw new MalformedException(op + " cannot take " + in.remaining() + " bytes");
        }
        boolean crowded = !op.isBudgeted() && unbudgetedCalls.incrementAndGet() > Op.MAX_UNBUDGETED_CALLS;
        CompletableFuture<Encoder> outcome;
        try {
            if (requests == null) throw new RejectedException(Reason.STOPPED, "it is still reading its log");
            if (crowded && op != Op.GREET) throw new RejectedException(Reason.OVERLOADED, "too many calls are open");
            port.authorize(certificate, op);
            outcome = requests.start(visitor, op, in);
            greeted = true;
        } catch (HedgerowException | IllegalArgumentException | IllegalStateException e) {
            outcome = CompletableFuture.failedFuture(e);
        }
        outcome.whenComplete((fields, failure) -> {
            if (!op.isBudgeted()) unbudgetedCalls.decrementAndGet();
            if (failure == null) succeed(id, op, fields);
            else fail(id, Futures.unwrap(failure));
        });
    }

    @Override
    public void closed(String reason) {
        stream.closed(reason);
    }

    @Override
    public void ended(FramedStream.Ending ending, String reason) {
        port.left(this);
        visitor.left();
        if (requests != null) requests.backups.cancel(stream);
        String hint = greeted ? "" : "; only Hedgerow's client, with the same use of TLS, belongs on this port";
        if (ending == FramedStream.Ending.MALFORMED_INPUT) port.warn(stream.remote(), reason + hint);
    }

    private void succeed(long id, Op op, Encoder fields) {
        int size = fields.size();
        if (size > FramedStream.MAX_REPLY_BYTES) {
            answer(
                    id,
                    Answer.TOO_LARGE,
                    out -> out.string("its reply of " + size + " bytes is over the limit of 32 MiB"));
        } else if (size > SMALL_REPLY_BYTES && op != Op.GREET && stream.backlogBytes() > WITHHOLD_AFTER_BYTES) {
            answer(id, Answer.WITHHELD, out -> {});
        } else {
            answer(id, Answer.DONE, out -> out.raw(fields.array(), 0, size));
            port.moved(size);
        }
    }

    private void fail(long id, Throwable failure) {
        String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        if (failure instanceof RequestHandler.Elsewhere elsewhere) {
            answer(id, Answer.ELSEWHERE, elsewhere.replicas::write);
        } else if (failure instanceof RejectedException rejected) {
            reject(id, rejected.reason(), message);
        } else if (failure instanceof IllegalArgumentException || failure instanceof IllegalStateException) {
            reject(id, Reason.CONFLICT, message);
        } else {
            answer(id, Answer.UNKNOWN, out -> out.string(message));
        }
        port.moved(message.length());
    }

    private void reject(long id, Reason reason, String message) {
        answer(
                id,
                Answer.REJECTED,
                out -> out.u8(Codecs.REASONS.indexOf(reason)).string(message));
    }

    private void answer(long id, Answer answer, Consumer<Encoder> fields) {
        stream.send(out -> fields.accept(out.varint(id).u8(Answer.ALL.indexOf(answer))));
    }
}
