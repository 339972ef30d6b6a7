package io.hedgerow.internal.client;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.GroupInfo;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.client.protocol.Replicas;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.future.Futures;
import io.hedgerow.internal.group.ReplicaExport;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Copies a placed group's state from another member into a backup, one piece at a time. */
final class RemoteExport implements Call.Route {
    private static final int MAX_TRIES = 3;

    private final GroupInfo group;
    private final MemberRoute route;
    private final CallTracker tracker;
    private final long id;
    private final long leastPosition;

    /** Where the last attempt went. It and the next belong to the loop. */
    private @Nullable DirectLine line;

    /** Set once a piece has come, since the rest must come from the same member. */
    private @Nullable Runnable release;

    RemoteExport(GroupInfo group, MemberRoute route, CallTracker tracker, long id, long leastPosition) {
        this.group = group;
        this.route = route;
        this.tracker = tracker;
        this.id = id;
        this.leastPosition = leastPosition;
    }

    /** Writes the state's size and its bytes, and returns its position. It blocks. */
    long writeTo(DataOutputStream out, Environment environment) throws IOException {
        try {
            ReplicaExport.Piece piece = firstPiece(environment);
            out.writeLong(piece.size());
            out.write(piece.bytes());
            for (long offset = piece.bytes().length; offset < piece.size(); offset += piece.bytes().length) {
                piece = environment.await(ask(offset));
                out.write(piece.bytes());
            }
            return piece.position();
        } catch (CompletionException e) {
            throw new IOException(
                    "could not copy group '" + group.name() + "' from another member: "
                            + Futures.unwrap(e).getMessage(),
                    e);
        } finally {
            tracker.loop().execute(this::end);
        }
    }

    @Override
    public Call.Carrier carrierFor(Op op) {
        if (line == null || release == null) line = route.line();
        return line.attempts;
    }

    @Override
    public void avoid(Call.Carrier carrier, String why) {
        route.avoid(carrier, why);
    }

    @Override
    public String timedOut(Call call) {
        return route.timedOut(call);
    }

    @Override
    public int choices() {
        return route.choices();
    }

    @Override
    public void learn(Replicas replicas) {
        route.learn(replicas);
    }

    private ReplicaExport.Piece firstPiece(Environment environment) {
        for (int failures = 0; ; ) {
            try {
                ReplicaExport.Piece piece = environment.await(ask(0));
                if (piece.isReady()) return piece;
            } catch (CompletionException e) {
                boolean replicaFailed =
                        e.getCause() instanceof RejectedException refusal && refusal.reason() == Reason.CONFLICT;
                if (!replicaFailed || ++failures == MAX_TRIES) throw e;
                tracker.loop().execute(() -> route.avoid(Objects.requireNonNull(line).attempts, "its export failed"));
            }
        }
    }

    private CompletableFuture<ReplicaExport.Piece> ask(long offset) {
        return new Caller(tracker, this).standingCall(Op.EXPORT, fields(offset), this::readPiece);
    }

    private Consumer<Encoder> fields(long offset) {
        return out -> group.address(out).varint(id).varint(leastPosition).varint(offset);
    }

    private ReplicaExport.Piece readPiece(Decoder in) {
        ReplicaExport.Piece piece = ReplicaExport.Piece.read(in);
        if (piece.isReady() && release == null)
            release = Objects.requireNonNull(line).hold();
        return piece;
    }

    /** Has the other member close its file, whether or not all of that was read. */
    private void end() {
        Runnable held = release;
        if (held == null) return;
        new Caller(tracker, this)
                .ownCall(Op.EXPORT, fields(Visitor.END_OF_EXPORT), in -> true)
                .whenComplete((ended, failure) -> held.run());
    }
}
