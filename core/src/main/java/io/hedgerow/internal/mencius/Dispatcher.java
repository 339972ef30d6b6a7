package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Peers;
import io.hedgerow.internal.consensus.Pending;
import io.hedgerow.internal.consensus.Stall;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.mencius.Message.Forward;

/**
 * Gets batches into slots. A voter normally suggests its own. One that cannot reach a majority, or was revoked lately,
 * forwards them to another: its suggestion would end the revocation, and make everybody wait for it again.
 */
final class Dispatcher {
    /** A probation lasts one timeout, and doubles up to this many times if the voter is soon revoked again. */
    private static final int MAX_DOUBLINGS = 6;

    private final Host<Message> host;
    private final Rota rota;
    private final Peers<Message> peers;
    private final Owner owner;
    private final Pending pending = new Pending();
    private final Stall stall;

    /** Who suggests this member's batches. */
    private long via;

    private long probationUntil;
    private int relapses;

    /** Everything suggested below this slot has been queued again since. */
    private long requeuedBelow;

    Dispatcher(Host<Message> host, Rota rota, Peers<Message> peers, Owner owner) {
        this.host = host;
        this.rota = rota;
        this.peers = peers;
        this.owner = owner;
        stall = new Stall(host, peers);
        via = host.self();
    }

    void add(Batch batch) {
        pending.add(batch);
    }

    /** Somebody has to suggest, so being asked ends a probation. */
    void onForward(Forward forward) {
        probationUntil = Math.min(probationUntil, host.now());
        for (Batch batch : forward.batches()) pending.add(batch);
    }

    void onRevoked() {
        long timeout = peers.timeoutNanos();
        if (!isOnProbation()) {
            boolean relapsed = probationUntil != 0 && host.now() - probationUntil < timeout << MAX_DOUBLINGS;
            relapses = relapsed ? Math.min(relapses + 1, MAX_DOUBLINGS) : 0;
        }
        probationUntil = host.now() + (timeout << relapses);
    }

    boolean isOnProbation() {
        return host.now() < probationUntil;
    }

    /** The paper's rule 4: a suggestion is made again only when no-op has been chosen in its slot. */
    void learned(long slot, Value value) {
        pending.removeAll(value);
        long lost = owner.learned(slot, value);
        if (lost == 0 || lost < requeuedBelow) return;
        host.count("mencius.suggested_again");
        requeue();
    }

    void onReachable(long voter) {
        if (voter == via) requeue();
    }

    /** Sends off what has gathered, and returns when to be called next. */
    long flush() {
        if (pending.isEmpty()) {
            stall.clear();
            return Host.NEVER;
        }
        if (via != host.self() && stall.strikes(pending.turnover())) {
            host.catchUp();
            if (stall.hasTimedOut()) {
                probationUntil = Math.min(probationUntil, host.now());
                sendVia(relayAfter(via));
            } else if (stall.count() == Peers.RETRIES_PER_TIMEOUT / 2) {
                requeue();
            }
        }
        route();
        if (via == host.self()) {
            while (owner.hasRoom() && pending.hasUnsent())
                owner.suggest(new Value(Value.NO_NOTE, pending.takeUnsent()));
        } else {
            while (pending.hasUnsent()) host.send(via, new Forward(pending.takeUnsent()));
            stall.strikes(pending.turnover());
        }
        return stall.deadline();
    }

    private void route() {
        long best = via;
        if (!isOnProbation() && peers.isMajorityReachable()) {
            best = host.self();
        } else if (via == host.self() || !host.reachable(via)) {
            long steward = rota.steward(host.preferredLeader());
            best = canRelay(steward) ? steward : relayAfter(steward);
        }
        if (best != via) sendVia(best);
    }

    /** With nobody else to turn to, this member itself. */
    private long relayAfter(long voter) {
        long relay = peers.nextAfter(voter, this::canRelay);
        return relay == Host.NOBODY ? host.self() : relay;
    }

    private boolean canRelay(long voter) {
        return voter != host.self() && host.reachable(voter);
    }

    private void sendVia(long voter) {
        if (voter != host.self()) host.count("mencius.forwarded");
        via = voter;
        stall.clear();
        requeue();
    }

    private void requeue() {
        requeuedBelow = owner.next();
        pending.rewind();
    }
}
