package io.hedgerow.internal.group.intake;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.history.Stamp;
import io.hedgerow.internal.shared.Budget;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A batch on the member that made it: its {@link CommandList}, and the futures of those who wait for the replies. */
public final class Commands extends PendingCalls {
    /** In place of the position before a batch that is applied ahead of its turn. */
    public static final long NO_POSITION = -1;

    private static final int READ_AHEAD = 32;

    private final Meters meters;
    private final AtomicBoolean answered = new AtomicBoolean();
    private @Nullable Encoder body;
    private volatile List<CompletableFuture<Result>> futures;

    /** Later batches whose commands follow these in the body. Each keeps its own deadline, charge and futures. */
    private List<Commands> merged = List.of();

    private int count;

    /** How many commands it had when it was sealed, and so how many futures. */
    private int pending;

    private boolean proposed;
    private boolean scattered;

    Commands(long deadline, Budget budget, Callbacks callbacks, Meters meters, int expectedCount, int expectedBytes) {
        super(deadline, budget, callbacks);
        this.meters = meters;
        body = new Encoder(expectedBytes + 32).i32(0);
        futures = new ArrayList<>(expectedCount);
    }

    void add(int machine, byte[] command, CompletableFuture<Result> future) {
        Objects.requireNonNull(body).u8(machine).bytes(command);
        futures.add(future);
        count++;
    }

    /** Says that no more will be added. */
    void seal() {
        pending = count;
        meters.pending.add(count);
    }

    /** Takes the commands of the next sealed batch into this one's body. */
    void merge(Commands next) {
        Encoder theirs = Objects.requireNonNull(next.body);
        if (merged.isEmpty()) merged = new ArrayList<>();
        merged.add(next);
        Objects.requireNonNull(body).raw(theirs.array(), Integer.BYTES, theirs.size() - Integer.BYTES);
        next.body = null;
        count += next.count;
    }

    /** Says that other groups are busy too, so that their futures may lie between this batch's in memory. */
    void expectScatteredFutures() {
        scattered = true;
    }

    List<Commands> merged() {
        return merged;
    }

    /** How many commands the body has, merged ones included. */
    public int count() {
        return count;
    }

    int sizeBytes() {
        return Objects.requireNonNull(body).size();
    }

    /** Gives up the body for proposing. From now on the commands may take effect whatever the callers are told. */
    public byte[] takeBody(@Nullable Stamp stamp) {
        Encoder taken = Objects.requireNonNull(body);
        body = null;
        proposed = true;
        for (Commands next : merged) next.proposed = true;
        return CommandList.finish(taken, count, stamp);
    }

    /** Completes the futures, from any thread. A missing reply is that of a command which was not applied here. */
    public void complete(byte[] @Nullable [] replies, long positionBefore) {
        completeOwn(replies, 0, positionBefore);
        int first = pending;
        for (Commands next : merged) {
            next.completeOwn(replies, first, positionBefore);
            first += next.count;
        }
    }

    private void completeOwn(byte[] @Nullable [] replies, int first, long positionBefore) {
        List<CompletableFuture<Result>> waiting = futures;
        refund();
        markAnswered();
        callbacks.forEach(waiting.size(), index -> {
            if (scattered && index % READ_AHEAD == 0) readAhead(waiting, index);
            byte[] reply = replies[first + index];
            if (reply != null) {
                long position = positionBefore == NO_POSITION ? 0 : positionBefore + first + index + 1;
                waiting.get(index).complete(new Result(reply, position));
            } else {
                waiting.get(index).completeExceptionally(new OutcomeUnknownException("the command was skipped here"));
            }
        });
        futures = List.of();
        finish();
    }

    /**
     * Brings the next futures and their callbacks into the processor's cache. Plain reads can wait for many cache misses
     * at once. Completing a future is an atomic write, so it would wait for them one by one.
     */
    private static void readAhead(List<CompletableFuture<Result>> futures, int from) {
        int to = Math.min(futures.size(), from + READ_AHEAD);
        for (int index = from; index < to; index++) futures.get(index).getNumberOfDependents();
    }

    @Override
    public void fail(Reason reason, String why) {
        failOwn(reason, why);
        for (Commands next : merged) next.failOwn(reason, why);
    }

    @Override
    void timeOut(String why) {
        failOwn(Reason.TIMED_OUT, why);
    }

    private void failOwn(Reason reason, String why) {
        List<CompletableFuture<Result>> waiting = futures;
        if (markAnswered()) meters.failed.accept(pending);
        HedgerowException failure = proposed ? new OutcomeUnknownException(why) : new RejectedException(reason, why);
        callbacks.forEach(waiting.size(), index -> waiting.get(index).completeExceptionally(failure));
        futures = List.of();
    }

    /** Returns whether this is the first answer: a deadline and the apply thread may both give one. */
    private boolean markAnswered() {
        if (answered.getAndSet(true)) return false;
        meters.pending.add(-pending);
        return true;
    }
}
