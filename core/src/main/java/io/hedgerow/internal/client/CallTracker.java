package io.hedgerow.internal.client;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.Answer;
import io.hedgerow.internal.client.protocol.Codecs;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.client.protocol.Replicas;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Sees each call of a remote client, or of a member on placed groups, through to its end. Except where a method says
 * otherwise, it belongs to the loop.
 */
final class CallTracker implements Call.Sender {
    static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /**
     * What the calls may take.
     *
     * @param name how messages speak of the memory
     */
    record Allowance(String name, long callTimeoutNanos, long memoryBytes, int maxPayloadBytes) {}

    private final Allowance allowance;
    private final Loop loop;
    private final Executor callbacks;
    private final AtomicLong openBytes = new AtomicLong();

    /** By number, which is also the order of their deadlines. */
    private final Map<Long, Call> open = new LinkedHashMap<>();

    /** Calls on their way from users' threads. Guarded by this, as is {@link #closedBecause}. */
    private List<Call> arrivals = new ArrayList<>();

    private @Nullable String closedBecause;

    /** Calls on their way into {@link #open}, and the last on its way out: a step that is cut short must not lose them. */
    private List<Call> entering = List.of();

    private @Nullable Call leaving;
    private long lastNumber;
    private boolean ticking;

    CallTracker(Allowance allowance, Loop loop, Executor callbacks) {
        this.allowance = allowance;
        this.loop = loop;
        this.callbacks = callbacks;
    }

    Loop loop() {
        return loop;
    }

    long callTimeoutNanos() {
        return allowance.callTimeoutNanos;
    }

    Executor callbacks() {
        return callbacks;
    }

    /** What the open calls hold. For any thread. */
    long openBytes() {
        return openBytes.get();
    }

    /** For any thread. */
    void admit(Call call) {
        if (call.payloadBytes > allowance.maxPayloadBytes) {
            call.refused(call.tooLarge(allowance.maxPayloadBytes));
            return;
        }
        long held = openBytes.addAndGet(call.cost());
        if (held <= allowance.memoryBytes || held == call.cost()) {
            arrive(call);
        } else {
            openBytes.addAndGet(-call.cost());
            call.refused(new RejectedException(Reason.OVERLOADED, allowance.name + " is spent"));
        }
    }

    /** Takes a call that is not refused for want of memory, since there are few such. For any thread. */
    void admitAnyway(Call call) {
        openBytes.addAndGet(call.cost());
        arrive(call);
    }

    @Override
    public void send(Call call) {
        if (!open.containsKey(call.number)) return;
        try {
            Call.Carrier carrier = call.route.carrierFor(call.op);
            call.carrier = carrier;
            carrier.queue(call);
        } catch (RejectedException refusal) {
            // Not at once: a session would send its next command from within this call, and so on through all of them.
            loop.execute(() -> fail(call, call.failure(refusal.reason(), String.valueOf(refusal.getMessage()))));
        }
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
        if (call.carrier != null) call.carrier.withdraw(call);
        return true;
    }

    void fail(Call call, HedgerowException failure) {
        if (release(call)) call.failed(failure);
    }

    /** Ends every call, and refuses later ones. */
    void close(String why) {
        synchronized (this) {
            closedBecause = why;
        }
        takeArrivals();
        for (Call call : List.copyOf(open.values())) giveUp(call, Reason.STOPPED, why);
    }

    /** Ends every call after a step was cut short. What was noted of their attempts is not to be trusted. */
    void abandon(String why) {
        List<Call> calls = new ArrayList<>(open.values());
        calls.addAll(entering);
        if (leaving != null) calls.add(leaving);
        synchronized (this) {
            closedBecause = why;
            calls.addAll(arrivals);
        }
        calls.removeIf(call -> call.own);
        for (Call call : calls) call.mayHaveHappened = call.op.effect != Op.Effect.NONE;
        callbacks.execute(() -> calls.forEach(call -> call.refused(call.failure(Reason.STOPPED, why))));
    }

    /** No answer will come to an attempt that was sent. */
    void lost(Call call, String why) {
        if (doubt(call, why)) send(call);
    }

    void answered(Call call, Call.Carrier from, Answer answer, Decoder in) {
        call.carrier = null;
        try {
            switch (answer) {
                case DONE -> call.answered(in, this);
                case REJECTED -> rejected(call, from, in.choice(Codecs.REASONS), in.string());
                case UNKNOWN -> unknown(call, from, in.string());
                case WITHHELD -> {
                    if (doubt(call, "replies come faster than the client reads them")) call.retry(this);
                }
                case TOO_LARGE -> {
                    call.mayHaveHappened = call.op.effect != Op.Effect.NONE;
                    fail(call, call.failure(Reason.TOO_LARGE, in.string()));
                }
                case ELSEWHERE -> {
                    call.route.learn(Replicas.read(in));
                    rejected(
                            call,
                            from,
                            Reason.TIMED_OUT,
                            "no member that was asked has a working replica of the group");
                }
            }
        } catch (MalformedException e) {
            lost(call, "a reply was malformed");
            throw e;
        }
    }

    private void rejected(Call call, Call.Carrier from, Reason reason, String why) {
        call.setback = why;
        boolean elsewhere = reason == Reason.TIMED_OUT
                || (reason == Reason.STOPPED && ++call.timesStopped <= call.route.choices() + 1);
        if (elsewhere || reason == Reason.OVERLOADED) call.retry(this);
        else fail(call, call.failure(reason, why));
        if (elsewhere) call.route.avoid(from, why);
    }

    private void unknown(Call call, Call.Carrier from, String why) {
        if (doubt(call, why)) call.retry(this);
        call.route.avoid(from, why);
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
        String why;
        synchronized (this) {
            why = closedBecause;
            if (why == null) {
                if (arrivals.isEmpty()) loop.execute(this::takeArrivals);
                arrivals.add(call);
                return;
            }
        }
        call.refused(new RejectedException(Reason.STOPPED, why));
    }

    private void takeArrivals() {
        synchronized (this) {
            entering = arrivals;
            arrivals = new ArrayList<>();
        }
        long deadline = loop.nanoTime() + allowance.callTimeoutNanos;
        for (Call call : entering) {
            call.number = ++lastNumber;
            call.deadline = deadline;
            open.put(call.number, call);
            call.begin(this);
        }
        entering = List.of();
        tickSoon();
    }

    private void tickSoon() {
        if (ticking || open.isEmpty()) return;
        ticking = true;
        loop.schedule(TICK_NANOS, this::tick);
    }

    private void tick() {
        leaving = null;
        ticking = false;
        long now = loop.nanoTime();
        while (!open.isEmpty() && open.values().iterator().next().deadline <= now) {
            expire(open.values().iterator().next());
        }
        tickSoon();
    }

    private void expire(Call call) {
        long millis = TimeUnit.NANOSECONDS.toMillis(allowance.callTimeoutNanos);
        giveUp(call, Reason.TIMED_OUT, "no answer within " + millis + " ms: " + call.route.timedOut(call));
    }

    private void giveUp(Call call, Reason reason, String why) {
        boolean underWay = call.carrier != null && call.carrier.withdraw(call);
        if (underWay && call.op.effect != Op.Effect.NONE) call.mayHaveHappened = true;
        fail(call, call.failure(reason, why));
    }
}
