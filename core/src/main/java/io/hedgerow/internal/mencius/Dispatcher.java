package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Backlog;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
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
    private final Electorate<Message> electorate;
    private final Owner owner;
    private final Backlog backlog = new Backlog();
    private final Stall stall;

    /** Who suggests this member's batches. */
    private long via;

    private long probationUntil;
    private int relapses;

    /** Everything suggested below this slot has been queued again since. */
    private long requeuedBelow;

    Dispatcher(Host<Message> host, Rota rota, Electorate<Message> electorate, Owner owner) {
        this.host = host;
        this.rota = rota;
        this.electorate = electorate;
        this.owner = owner;
        stall = new Stall(host, electorate);
        via = host.self();
    }

    void add(Batch batch) {
        backlog.add(batch);
    }

    /** Somebody has to suggest, so being asked ends a probation. */
    void onForward(Forward forward) {
        probationUntil = Math.min(probationUntil, host.now());
        for (Batch batch : forward.batches()) backlog.add(batch);
    }

    void onRevoked() {
        long timeout = electorate.timeoutNanos();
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
        backlog.removeAll(value);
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
        if (backlog.isEmpty()) {
            stall.clear();
            return Host.NEVER;
        }
        if (via != host.self() && stall.strikes(backlog.turnover())) {
            host.catchUp();
            if (stall.hasTimedOut()) {
                probationUntil = Math.min(probationUntil, host.now());
                sendVia(relayAfter(via));
            } else if (stall.count() == Electorate.RETRIES_PER_TIMEOUT / 2) {
                requeue();
            }
        }
        route();
        if (via == host.self()) {
            while (owner.hasRoom() && backlog.hasUnsent())
                owner.suggest(new Value(Value.NO_NOTE, backlog.takeUnsent()));
        } else {
            while (backlog.hasUnsent()) host.send(via, new Forward(backlog.takeUnsent()));
            stall.strikes(backlog.turnover());
        }
        return stall.deadline();
    }

    private void route() {
        long best = via;
        if (!isOnProbation() && electorate.isQuorumReachable()) {
            best = host.self();
        } else if (via == host.self() || !host.reachable(via)) {
            long steward = rota.steward(host.preferredLeader());
            best = canRelay(steward) ? steward : relayAfter(steward);
        }
        if (best != via) sendVia(best);
    }

    /** With nobody else to turn to, this member itself. */
    private long relayAfter(long voter) {
        long relay = electorate.nextAfter(voter, this::canRelay);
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
        backlog.rewind();
    }
}
