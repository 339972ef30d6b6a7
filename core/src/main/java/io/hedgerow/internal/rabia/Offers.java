package io.hedgerow.internal.rabia;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.StallDetector;
import io.hedgerow.internal.rabia.Message.Fetch;
import io.hedgerow.internal.rabia.Message.Offer;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Makes the voters' queues alike, though messages are lost. A large body is sent once. After that it is only named, and
 * a voter that lacks it asks for it.
 */
final class Offers {
    private static final int REPEATED_AT_ONCE = 8;
    private static final int REMEMBERED_REQUESTS = 64;
    private static final int MAX_DOUBLINGS = 4;

    private record Request(int attempts, long repeatAt) {}

    private final Host<Message> host;
    private final Electorate<Message> electorate;
    private final BatchQueue queue;
    private final StallDetector stall;
    private final Map<BatchId, Request> requests = new LinkedHashMap<>(2);

    Offers(Host<Message> host, Electorate<Message> electorate, BatchQueue queue) {
        this.host = host;
        this.electorate = electorate;
        this.queue = queue;
        stall = new StallDetector(host, electorate);
    }

    void offer(Batch batch) {
        boolean known = queue.get(batch.id()) != null;
        StampedBatch entry = queue.addOwn(batch);
        electorate.sendToOthers(new Offer(host.prefix(), known ? entry.brief() : entry));
    }

    void onOffer(long from, Offer offer) {
        BatchId id = offer.offered().id();
        if (offer.offered().batch() != null) requests.remove(id);
        if (queue.isUndecided(id, offer.prefix()) && !queue.add(offer.offered())) fetch(id, from);
    }

    /** After a null slot. The heads may have differed, and the lowest of them must become everybody's. */
    void offerHead() {
        StampedBatch head = queue.head();
        if (head != null) electorate.sendToOthers(new Offer(host.prefix(), head.brief()));
    }

    /**
     * Asks for a body: the first time of the voter that should have it, and then of all. Repeats back off, since a slow
     * link may still be busy with the answer.
     */
    void fetch(BatchId id, long holder) {
        Request last = requests.get(id);
        if (last != null && host.now() < last.repeatAt) return;
        int attempts = last == null ? 0 : last.attempts;
        long pause = electorate.retryNanos() << Math.min(attempts, MAX_DOUBLINGS);
        requests.put(id, new Request(attempts + 1, host.now() + pause));
        if (requests.size() > REMEMBERED_REQUESTS)
            requests.remove(requests.keySet().iterator().next());
        host.count("rabia.body_fetched");
        Fetch fetch = new Fetch(host.prefix() + 1, id);
        if (attempts == 0 && holder != Host.NOBODY) host.send(holder, fetch);
        else electorate.sendToOthers(fetch);
    }

    /**
     * Repeats this voter's offers while they wait, and returns when to be called again. Its proposals are no
     * substitute: those of a voter that always lags arrive when their slots are over.
     */
    long flush() {
        if (!queue.hasOwn()) {
            stall.clear();
        } else if (stall.isOverdue(queue.ownProgress())) {
            host.count("rabia.offer_repeated");
            for (long voter : electorate.others()) repeatTo(voter);
        }
        return stall.deadline();
    }

    void onReachable(long voter) {
        requests.clear();
        repeatTo(voter);
    }

    private void repeatTo(long voter) {
        for (StampedBatch entry : queue.oldestOwn(REPEATED_AT_ONCE))
            host.send(voter, new Offer(host.prefix(), entry.brief()));
    }
}
