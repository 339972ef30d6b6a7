package io.hedgerow.kv;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.internal.Answer;
import io.hedgerow.kv.internal.Clearance;
import io.hedgerow.kv.internal.Command;
import io.hedgerow.kv.internal.Cost;
import io.hedgerow.kv.internal.Handoff;
import io.hedgerow.kv.internal.Operations;
import io.hedgerow.kv.internal.Room;
import io.hedgerow.kv.internal.State;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.UndeliveredReplyException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The two ways to the replicated state: commands through the log, and reads of this member's copy.
 *
 * @param stopped fails once the replica's own thread has met an {@link Error}
 */
record Access(
        Group group,
        LongSupplier currentQuota,
        Published local,
        Handoff<Answer> answers,
        Handoff<State> states,
        CompletableFuture<?> stopped,
        Caller caller) {

    Access as(Caller other) {
        return new Access(group, currentQuota, local, answers, states, stopped, other);
    }

    long quota() {
        return currentQuota.getAsLong();
    }

    <R> CompletableFuture<R> submit(Command<R> command) {
        if (stopped.isCompletedExceptionally()) return closed();
        Function<byte[], R> reader = command.reader();
        return group.submit(command.bytesFrom(caller, local.peek())).thenApply(result -> reader.apply(result.reply()));
    }

    /** Logs an operation, unless it is refused for its cost. The entries that it shows are read after it has applied. */
    CompletableFuture<Outcome> write(Op op, Allowance allowance) {
        if (Cost.isTrivial(op)) return submit(Command.run(op, quota()));
        boolean brief = Cost.isBrief(op);
        return weigh(op, brief, allowance.largestReplyOfWrite()).thenCompose(expected -> {
            if (!Operations.showsEntries(op)) return submit(Command.run(op, quota()));
            allowance.take(expected);
            return writeAndRead(op, brief, new Prepaid(allowance, expected));
        });
    }

    /**
     * Rights come first, since a refusal for cost tells something about the keys. They may have just been granted through
     * another member, so a caller who lacks them here is judged again by fresh state.
     */
    private CompletableFuture<Long> weigh(Op op, boolean brief, long largestReply) {
        Function<State, Long> weigher = state -> state.rows().serve(() -> {
            Clearance.of(caller, state).toRun(op);
            return Cost.ofWrite(state, op, largestReply);
        });
        State known = local.retain();
        return local.run(brief, () -> weigher.apply(known), known::release)
                .exceptionallyCompose(failure -> causeOf(failure) instanceof StoreException refusal
                                && Clearance.REFUSALS.contains(refusal.reason())
                        ? read(Consistency.LINEARIZABLE, brief, weigher)
                        : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<Outcome> writeAndRead(Op op, boolean brief, Room room) {
        Handoff<Answer>.Slot slot = answers.open();
        return collect(slot, () -> submit(Command.runForAnswer(op, quota(), slot.ticket())))
                .thenCompose(answer -> local.run(brief, () -> build(answer, room), answer::release));
    }

    private static Outcome build(Answer answer, Room room) {
        try {
            return answer.build(room);
        } catch (RuntimeException refusal) {
            throw new UndeliveredReplyException(answer.revision(), refusal);
        }
    }

    /**
     * Reads the state as it was when the query was answered. This member may have applied more since, but in a group with
     * lease reads the master may not have: a later read there would go back in time.
     *
     * @param brief whether the reader looks up only a few rows
     */
    <R> CompletableFuture<R> read(Consistency consistency, boolean brief, Function<State, R> reader) {
        boolean ordered = consistency == Consistency.LINEARIZABLE || consistency == Consistency.LEASE;
        return query(consistency).thenCompose(answered -> {
            State state = ordered ? answered : newest(answered);
            return local.read(brief, () -> reader.apply(state.loaded()), state::release);
        });
    }

    /** Waits until this member's copy is that fresh. It fails with {@link NoLocalCopyException} if another's answered. */
    CompletableFuture<Void> awaitLocalCopy(Consistency consistency) {
        return query(consistency).thenAccept(State::release);
    }

    private CompletableFuture<State> query(Consistency consistency) {
        if (stopped.isCompletedExceptionally()) return closed();
        Handoff<State>.Slot slot = states.open();
        byte[] ticket = ByteBuffer.allocate(Long.BYTES).putLong(slot.ticket()).array();
        return collect(
                slot,
                () -> group.query(ticket, consistency)
                        .thenApply(result -> ByteBuffer.wrap(result.reply()).getLong()));
    }

    /** A node that repairs itself answers from a new machine, which is behind what readers have seen. */
    private State newest(State answered) {
        if (local.peek().commands() <= answered.commands()) return answered;
        answered.release();
        return local.retain();
    }

    static Room roomOf(Allowance allowance) {
        return new Prepaid(allowance, 0);
    }

    /** Makes a call that gives a label, and takes what was left under that label. */
    private static <T> CompletableFuture<T> collect(Handoff<T>.Slot slot, Supplier<CompletableFuture<Long>> call) {
        try {
            return call.get().handle((label, failure) -> {
                T left = failure == null ? slot.take(label) : null;
                slot.close();
                return leftOrThrow(left, failure);
            });
        } catch (RuntimeException failure) {
            slot.close();
            throw failure;
        }
    }

    private static <T> T leftOrThrow(@Nullable T left, @Nullable Throwable failure) {
        if (failure != null) throw new CompletionException(causeOf(failure));
        if (left == null) throw new NoLocalCopyException();
        return left;
    }

    private static <R> CompletableFuture<R> closed() {
        return CompletableFuture.failedFuture(new StoreException(Reason.CLOSED));
    }

    /** Stops the replica if one of its own callbacks meets an {@link Error}, which the future would keep to itself. */
    void guard(CompletableFuture<?> callback) {
        callback.whenComplete((done, failure) -> {
            if (failure != null && causeOf(failure) instanceof Error fatal) stopped.completeExceptionally(fatal);
        });
    }

    static Throwable causeOf(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    /** Spends what was taken before a write was logged, and asks for more only if the store has grown since. */
    private static final class Prepaid implements Room {
        private final Allowance allowance;
        private long left;

        Prepaid(Allowance allowance, long taken) {
            this.allowance = allowance;
            left = taken;
        }

        @Override
        public void take(long bytes) {
            if (bytes > left) allowance.take(bytes - left);
            left = Math.max(0, left - bytes);
        }

        @Override
        public void onceDone(Runnable release) {
            allowance.onceDone(release);
        }
    }
}
