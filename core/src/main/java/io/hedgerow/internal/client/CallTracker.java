package io.hedgerow.internal.client;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.Member;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.shared.Listeners;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.spi.Transport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sees each of a client's calls through to its end. Except where a method says otherwise, it belongs to the loop. */
final class CallTracker implements Call.Sender, Uplink.Listener {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long MAX_SENT_BYTES = 8 << 20;
    private static final int MAX_PAYLOAD_BYTES = 16 << 20;

    private final ClientSettings settings;
    private final Loop loop;
    private final Executor callbacks;
    private final Uplink uplink;
    final Listeners<List<Member>> memberListeners;
    private final AtomicLong openBytes = new AtomicLong();
    /** By number, which is also the order of their deadlines. */
    private final Map<Long, Call> open = new LinkedHashMap<>();

    private final NavigableMap<Long, Call> unsent = new TreeMap<>();
    private final Map<Long, Call> sent = new LinkedHashMap<>();
    /** Calls on their way from users' threads. Guarded by this, as is {@link #closed}. */
    private List<Call> arrivals = new ArrayList<>();

    private boolean closed;

    /** Calls on their way into {@link #open}, and the last on its way out: a step that is cut short must not lose them. */
    private List<Call> entering = List.of();

    private @Nullable Call leaving;
    private long lastNumber;
    private long sentBytes;
    private boolean pumpDue;

    CallTracker(ClientSettings settings, Loop loop, Executor callbacks, Transport transport) {
        this.settings = settings;
        this.loop = loop;
        this.callbacks = callbacks;
        uplink = new Uplink(settings, loop, transport, this);
        memberListeners = new Listeners<>(callbacks, () -> greeting().members());
    }

    void start() {
        tick();
    }

    Loop loop() {
        return loop;
    }

    long callTimeoutNanos() {
        return settings.callTimeoutNanos();
    }

    Executor callbacks() {
        return callbacks;
    }

    /** The last that was heard from a member of the cluster. For any thread. */
    Greeting greeting() {
        return uplink.greeting();
    }

    /** Makes a user's call, from any thread. */
    <T> CompletableFuture<T> call(Op op, int payloadBytes, Consumer<Encoder> fields, Function<Decoder, T> reader) {
        PlainCall<T> call = new PlainCall<>(op, payloadBytes, fields, reader, loop.newFuture(), callbacks);
        admit(call);
        return call.future;
    }

    /** Makes a user's call that has no result, from any thread. */
    @SuppressWarnings("NullAway") // null is the only Void
    CompletableFuture<Void> call(Op op, Consumer<Encoder> fields) {
        return call(op, 0, fields, in -> null);
    }

    /** Makes a call for the client's own needs. It is not refused for want of memory, and completes on the loop. */
    <T> CompletableFuture<T> ownCall(Op op, Consumer<Encoder> fields, Function<Decoder, T> reader) {
        PlainCall<T> call = new PlainCall<>(op, 0, fields, reader, new CompletableFuture<>(), Runnable::run);
        call.own = true;
        openBytes.addAndGet(call.cost());
        arrive(call);
        return call.future;
    }

    /** Makes a subscription's call, from any thread. It has only one at a time, which is not refused for want of memory. */
    <T> CompletableFuture<T> standingCall(Op op, Consumer<Encoder> fields, Function<Decoder, T> reader) {
        PlainCall<T> call = new PlainCall<>(op, 0, fields, reader, new CompletableFuture<>(), callbacks);
        openBytes.addAndGet(call.cost());
        arrive(call);
        return call.future;
    }

    /** Moves to another member if this one reaches no majority, and so may hear of nothing new. */
    void leaveIfCutOff() {
        if (uplink.isConnected() && greeting().isCutOff()) uplink.tryAnother("it reaches no majority");
    }

    /** For any thread. */
    void admit(Call call) {
        if (call.payloadBytes > MAX_PAYLOAD_BYTES) {
            call.refused(tooLarge(call, MAX_PAYLOAD_BYTES));
            return;
        }
        long held = openBytes.addAndGet(call.cost());
        if (held <= settings.memoryBytes() || held == call.cost()) {
            arrive(call);
        } else {
            openBytes.addAndGet(-call.cost());
            call.refused(new RejectedException(Reason.OVERLOADED, "the client's memory budget is spent"));
        }
    }

    @Override
    public void send(Call call) {
        if (!open.containsKey(call.number)) return;
        unsent.put(call.number, call);
        pumpSoon();
    }

    @Override
    public void afterPause(Runnable task) {
        loop.schedule(PAUSE_NANOS, task);
    }

    @Override
    public boolean release(Call call) {
        leaving = call;
        if (open.remove(call.number) == null) return false;
        openBytes.addAndGet(-call.cost());
        unsent.remove(call.number);
        takeSent(call.number);
        return true;
    }

    void fail(Call call, HedgerowException failure) {
        if (release(call)) call.failed(failure);
    }

    /** Ends every call, and refuses later ones. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        uplink.close();
        takeArrivals();
        for (Call call : List.copyOf(open.values())) fail(call, call.failure(Reason.STOPPED, "the client was closed"));
    }

    /** Ends every call after a step was cut short. What was noted of their attempts is not to be trusted. */
    void abandon(String why) {
        List<Call> calls = new ArrayList<>(open.values());
        calls.addAll(entering);
        if (leaving != null) calls.add(leaving);
        synchronized (this) {
            closed = true;
            calls.addAll(arrivals);
        }
        calls.removeIf(call -> call.own);
        for (Call call : calls) call.mayHaveHappened = call.op.effect != Op.Effect.NONE;
        callbacks.execute(() -> calls.forEach(call -> call.refused(call.failure(Reason.STOPPED, why))));
    }

    @Override
    public void connected() {
        pumpSoon();
    }

    @Override
    public void membersChanged() {
        memberListeners.changed();
    }

    @Override
    public void disconnected(String why) {
        for (Call call : List.copyOf(sent.values())) {
            takeSent(call.number);
            if (doubt(call, why)) send(call);
        }
    }

    @Override
    public void reply(long number, Answer answer, Decoder in) {
        Call call = takeSent(number);
        if (call == null) return;
        try {
            switch (answer) {
                case DONE -> call.answered(in, this);
                case REJECTED -> rejected(call, in.choice(Codecs.REASONS), in.string());
                case UNKNOWN -> unknown(call, in.string());
                case WITHHELD -> {
                    if (doubt(call, "replies come faster than the client reads them")) call.retry(this);
                }
                case TOO_LARGE -> {
                    call.mayHaveHappened = call.op.effect != Op.Effect.NONE;
                    fail(call, call.failure(Reason.TOO_LARGE, in.string()));
                }
            }
        } catch (MalformedException e) {
            if (doubt(call, "a reply was malformed")) send(call);
            throw e;
        }
    }

    private void rejected(Call call, Reason reason, String why) {
        call.setback = why;
        boolean elsewhere =
                reason == Reason.TIMED_OUT || (reason == Reason.STOPPED && ++call.timesStopped <= uplink.choices() + 1);
        if (elsewhere || reason == Reason.OVERLOADED) call.retry(this);
        else fail(call, call.failure(reason, why));
        if (elsewhere) uplink.tryAnother(why);
    }

    private void unknown(Call call, String why) {
        if (doubt(call, why)) call.retry(this);
        uplink.tryAnother(why);
    }

    /** Notes that an attempt's outcome is not known. Returns whether the call may go on. */
    private boolean doubt(Call call, String why) {
        call.setback = why;
        call.mayHaveHappened = call.op.effect != Op.Effect.NONE;
        if (call.op.effect != Op.Effect.ONCE) return true;
        fail(call, new OutcomeUnknownException(why));
        return false;
    }

    private void arrive(Call call) {
        synchronized (this) {
            if (!closed) {
                if (arrivals.isEmpty()) loop.execute(this::takeArrivals);
                arrivals.add(call);
                return;
            }
        }
        call.refused(new RejectedException(Reason.STOPPED, "the client was closed"));
    }

    private void takeArrivals() {
        synchronized (this) {
            entering = arrivals;
            arrivals = new ArrayList<>();
        }
        long deadline = loop.nanoTime() + settings.callTimeoutNanos();
        for (Call call : entering) {
            call.number = ++lastNumber;
            call.deadline = deadline;
            open.put(call.number, call);
            call.begin(this);
        }
        entering = List.of();
    }

    private void pumpSoon() {
        if (!pumpDue) loop.execute(this::pump);
        pumpDue = true;
    }

    private void pump() {
        pumpDue = false;
        while (uplink.isConnected() && sentBytes < MAX_SENT_BYTES && !unsent.isEmpty()) {
            Call call = unsent.pollFirstEntry().getValue();
            int limit = greeting().maxCommandBytes();
            if (call.payloadBytes > limit) {
                fail(
                        call,
                        call.failure(
                                Reason.TOO_LARGE,
                                String.valueOf(tooLarge(call, limit).getMessage())));
            } else if (call.level() > greeting().newestLevel()) {
                String why = "'" + greeting().name() + "' runs an older release, which lacks this call; upgrade it";
                fail(call, call.failure(Reason.CONFLICT, why));
            } else {
                sent.put(call.number, call);
                sentBytes += weight(call);
                uplink.send(call.number, call.op, call::writeFields);
            }
        }
    }

    /** A call that members limit by count fills the window so that half that count is reached. */
    private static long weight(Call call) {
        if (call.op == Op.READ_EVENTS) return 0; // it may wait for seconds, and must not hold up the others
        return call.op.isBudgeted() ? call.cost() : 2 * MAX_SENT_BYTES / Op.MAX_UNBUDGETED_CALLS;
    }

    private @Nullable Call takeSent(long number) {
        Call call = sent.remove(number);
        if (call == null) return null;
        sentBytes -= weight(call);
        if (!unsent.isEmpty()) pumpSoon();
        return call;
    }

    private void tick() {
        leaving = null;
        loop.schedule(TICK_NANOS, this::tick);
        long now = loop.nanoTime();
        while (!open.isEmpty() && open.values().iterator().next().deadline <= now) {
            expire(open.values().iterator().next());
        }
        Call longestSent = sent.isEmpty() ? null : sent.values().iterator().next();
        uplink.tick(longestSent == null ? 0 : longestSent.number);
    }

    private void expire(Call call) {
        if (sent.containsKey(call.number) && call.op.effect != Op.Effect.NONE) call.mayHaveHappened = true;
        String why = uplink.isConnected() && !call.setback.isEmpty() ? call.setback : uplink.describe();
        long millis = TimeUnit.NANOSECONDS.toMillis(settings.callTimeoutNanos());
        fail(call, call.failure(Reason.TIMED_OUT, "no answer within " + millis + " ms: " + why));
    }

    private static RejectedException tooLarge(Call call, int limit) {
        return new RejectedException(Reason.TOO_LARGE, call.payloadBytes + " bytes are over the limit of " + limit);
    }
}
