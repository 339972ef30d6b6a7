package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.server.auth.Callers;
import io.hedgerow.server.rpc.Call;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Stands before one call's listener, and lets through the requests that meet its method's {@link Demand}. It admits by
 * what this member knows, which costs no wait. It refuses only after catching up, since a right may have just been granted
 * through another member. Later requests wait meanwhile, and keep their order.
 */
final class Gate implements Call.Listener {
    private static final int HELD_BYTES = 512;

    private final KeyValueStore store;
    private final Callers callers;
    private final Demand demand;
    private final Call call;
    private final Call.Listener listener;
    private final String token;
    private @Nullable Queue<Message> held;
    private boolean catchingUp;
    private boolean endHeld;

    Gate(KeyValueStore store, Callers callers, Demand demand, Call call, Call.Listener listener) {
        this.store = store;
        this.callers = callers;
        this.demand = demand;
        this.call = call;
        this.listener = listener;
        String sent = call.metadata("token");
        token = sent.isEmpty() ? call.metadata("authorization") : sent;
    }

    @Override
    public void request(Message request) {
        if (catchingUp) {
            call.memory().takeForRequest(bytesOf(request));
            if (held == null) held = new ArrayDeque<>();
            held.add(request);
        } else if (passesAtOnce(request)) {
            listener.request(request);
        } else {
            catchingUp = true;
            Service.then(call, accountsToJudgeBy(), fresh -> judge(request, fresh));
        }
    }

    private boolean passesAtOnce(Message request) {
        if (!demand.concerns(request)) return true;
        Accounts known = store.localAccounts();
        return demand != Demand.ROOT_NOW && !callers.isAhead(token, known) && refusal(request, known) == null;
    }

    /** A member that is cut off may not even know that auth is on, and its call would succeed once the link heals. */
    private CompletableFuture<Accounts> accountsToJudgeBy() {
        return demand == Demand.ROOT_NOW ? store.accounts() : callers.freshAccounts();
    }

    private void judge(Message request, Accounts fresh) {
        catchingUp = false;
        callers.caughtUpWith(token, fresh);
        StoreException refusal = refusal(request, fresh);
        if (refusal == null) listener.request(request);
        else listener.refused(Errors.translate(refusal));
        while (!catchingUp && held != null && !held.isEmpty()) {
            call.memory().giveBackForRequest(bytesOf(held.element()));
            request(held.remove());
        }
        if (endHeld) requestsEnded();
    }

    /** If there is none, the call has been told its caller. */
    private @Nullable StoreException refusal(Message request, Accounts accounts) {
        try {
            Caller caller = callers.identify(token, call.exchange(), accounts);
            if (accounts.isEnabled()) demand.check(request, caller, accounts);
            call.setCaller(caller);
            return null;
        } catch (StoreException refusal) {
            return refusal;
        }
    }

    private static long bytesOf(Message request) {
        return (long) HELD_BYTES + request.getSerializedSize();
    }

    @Override
    public void requestsEnded() {
        endHeld = catchingUp;
        if (!endHeld) listener.requestsEnded();
    }

    @Override
    public void writable() {
        listener.writable();
    }
}
