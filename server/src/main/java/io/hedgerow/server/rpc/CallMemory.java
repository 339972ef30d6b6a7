package io.hedgerow.server.rpc;

import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.memory.Pool;

/** What one call has reserved. It is all given back when the call is over. A refusal is an {@link RpcException}. */
public final class CallMemory {
    final Pool.Share replies;

    private final Exchange exchange;
    private final Pool.Share requests;
    private final Pool.Share watches;
    private final ReplyAllowance forReplies = new ReplyAllowance(this);
    private long forRequests;

    CallMemory(Exchange exchange) {
        this.exchange = exchange;
        requests = exchange.memory().requests().open();
        replies = exchange.memory().replies().open();
        watches = exchange.memory().watches().open();
    }

    public void takeForRequest(long bytes) {
        if (!requests.tryTake(bytes))
            throw bytes <= exchange.memory().requests().limit() ? Call.overloaded() : requestTooHeavy();
        forRequests += bytes;
    }

    public void giveBackForRequest(long bytes) {
        requests.giveBack(bytes);
        forRequests -= bytes;
    }

    public ReplyAllowance forReplies() {
        return forReplies;
    }

    /** Any thread may call. */
    public void takeForReply(long bytes) {
        if (replies.tryTake(bytes)) return;
        if (replies.couldTake(bytes)) throw Call.overloaded();
        throw Code.RESOURCE_EXHAUSTED.because(
                "hedgerow: the response lists too many keys for this member's heap: ask for fewer at a time");
    }

    /**
     * Counts a call that may wait for ever among the watches, with so many bytes more, so that such calls cannot shut
     * out those that end.
     */
    public void settle(long bytes) {
        if (!exchange.chargeTo(exchange.memory().watches()) || !watches.tryTake(forRequests + bytes))
            throw Call.overloaded();
        giveBackForRequest(forRequests);
    }

    public boolean tryTakeForWatch(long bytes) {
        return watches.tryTake(bytes);
    }

    public void giveBackForWatch(long bytes) {
        watches.giveBack(bytes);
    }

    static RpcException requestTooHeavy() {
        return Code.RESOURCE_EXHAUSTED.because(
                "hedgerow: the request is too large, or has too many parts, for this member's heap: split it");
    }

    void close() {
        forReplies.release();
        requests.close();
        replies.close();
        watches.close();
    }
}
