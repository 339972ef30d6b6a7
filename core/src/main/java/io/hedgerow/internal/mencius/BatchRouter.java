package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Backlog;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Forwarder;
import io.hedgerow.internal.consensus.Forwarder.Status;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.mencius.Message.Forward;

/**
 * Gets batches into slots. A voter normally suggests its own. It forwards them to another voter if it cannot reach a
 * quorum, or if it is <em>on probation</em> because its slots were revoked lately. A suggestion from it would then end
 * the revocation, and make everybody wait for it again.
 */
final class BatchRouter {
    /** A probation lasts one timeout, and doubles up to this many times if the voter is soon revoked again. */
    private static final int MAX_DOUBLINGS = 6;

    private final Host<Message> host;
    private final SlotOwners owners;
    private final Electorate<Message> electorate;
    private final Owner owner;
    private final Backlog backlog = new Backlog();

    /** It has no target while this member suggests its own batches. */
    private final Forwarder<Message> forwarder;

    private long probationUntil;
    private int relapses;

    /** Everything suggested below this slot has been queued again since. */
    private long requeuedBelow;

    BatchRouter(Host<Message> host, SlotOwners owners, Electorate<Message> electorate, Owner owner) {
        this.host = host;
        this.owners = owners;
        this.electorate = electorate;
        this.owner = owner;
        forwarder = new Forwarder<>(host, electorate, backlog, Forward::new);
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
        if (voter == forwarder.target()) requeue();
    }

    /** Suggests or forwards what has gathered, and returns when to be called next. */
    long flush() {
        if (backlog.isEmpty()) {
            forwarder.idle();
            return Host.NEVER;
        }
        if (forwarder.hasTarget()) watchRelay();
        route();
        if (forwarder.hasTarget()) {
            forwarder.check(backlog.progress()); // Starts watching a relay that has only just been chosen.
            return forwarder.flush();
        }
        while (owner.hasRoom() && backlog.hasUnsent()) owner.suggest(new Value(Value.NO_NOTE, backlog.takeUnsent()));
        return Host.NEVER;
    }

    private void watchRelay() {
        Status status = forwarder.check(backlog.progress());
        if (status != Status.WAITING) host.catchUp();
        if (status == Status.RESENDING) {
            requeuedBelow = owner.next();
        } else if (status == Status.TIMED_OUT) {
            probationUntil = Math.min(probationUntil, host.now());
            sendVia(forwarder.relayAfter(forwarder.target()));
        }
    }

    private void route() {
        long best = forwarder.target();
        if (!isOnProbation() && electorate.isQuorumReachable()) {
            best = Host.NOBODY;
        } else if (!forwarder.hasTarget() || !host.reachable(best)) {
            long steward = owners.steward(host.preferredLeader());
            best = forwarder.canRelay(steward) ? steward : forwarder.relayAfter(steward);
        }
        if (best != forwarder.target()) sendVia(best);
    }

    /** With {@link Host#NOBODY} for a relay, this member suggests its batches itself. */
    private void sendVia(long relay) {
        if (relay != Host.NOBODY) host.count("mencius.forwarded");
        requeuedBelow = owner.next();
        forwarder.redirect(relay);
    }

    private void requeue() {
        requeuedBelow = owner.next();
        backlog.rewind();
    }
}
