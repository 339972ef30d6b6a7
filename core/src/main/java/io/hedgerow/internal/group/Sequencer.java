package io.hedgerow.internal.group;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import org.jspecify.annotations.Nullable;

/**
 * Moves the prefix: it takes decisions from the core or from catching up, and passes each to the history, the log, the
 * core and the state machines, in that order. It owns the history and the core, so as to keep them in step:
 *
 * <ul>
 *   <li>The core belongs to the history's epoch, and has been told of every decision since it started. A seal or a
 *       snapshot therefore drops it, and with it whatever it decided beyond the prefix.
 *   <li>A core runs only while this replica remembers every vote that it has cast beyond its prefix. Until then, after a
 *       restart, damage or a doubt, it follows as a learner does.
 * </ul>
 */
final class Sequencer {
    private final Replica replica;
    private History history;
    private @Nullable CoreHost<?> host;

    Sequencer(Replica replica, History history) {
        this.replica = replica;
        this.history = history;
    }

    History history() {
        return history;
    }

    @Nullable
    CoreHost<?> host() {
        return host;
    }

    /** Orders what has been decided, as far as the state machines keep up, and starts a core if one may run. */
    void step(long now) {
        if (host != null) host.deliver(now);
        while (mayAdvance()) {
            Decision decision = replica.catchUp.next(history.prefix());
            boolean logged = decision != null && replica.catchUp.isReplaying();
            if (decision == null && host != null) decision = host.decidedSlots().next(history.prefix());
            if (decision == null) break;
            advance(decision, logged);
        }
        if (isSuperseded()) replica.services.trust().superseded(history.incarnationOf(replica.self()));
        abstainIfDoubted();
        if (host == null && mayVote()) startCore();
    }

    void abstainIfDoubted() {
        if (host != null && replica.readmission.isDoubted()) dropCore();
    }

    /** Lets the core act on all that this step has given it. What it sends to itself or decides takes another step. */
    void flush() {
        if (host == null) return;
        host.core().flush();
        if (host.hasMail() || (host.decidedSlots().hasNext(history.prefix()) && mayAdvance())) replica.wake();
    }

    long wakeTime() {
        return host == null ? Host.NEVER : host.wakeTime();
    }

    /** Jumps to a snapshot that is ahead of the prefix, or takes the state of one that is level. Votes beyond it stay. */
    void install(History image, SnapshotFile file) {
        if (image.prefix() > history.prefix()) {
            history = image;
            dropCore();
        }
        replica.applier.restore(file, image.position());
        replica.submitter.snapshotInstalled();
        replica.overtaker.snapshotInstalled();
    }

    void stop() {
        host = null;
    }

    private boolean mayAdvance() {
        return !replica.takeover.isUnderWay() && !replica.applier.isCongested();
    }

    private void advance(Decision decision, boolean logged) {
        long epoch = history.configuration().epoch();
        long favour = history.favour().version();
        Entry entry = history.advance(decision);
        if (!logged) replica.log.append(entry);
        replica.snapshots.logged(decision.value().sizeBytes());
        if (host != null) host.decidedSlots().learned(decision);
        if (history.configuration().epoch() != epoch) {
            replica.count("epoch.sealed");
            dropCore();
        } else if (host != null) {
            host.core().learned(decision.slot(), decision.value());
            if (history.favour().version() != favour) leadIfFavoured();
        }
        for (int index = 0; index < entry.batches().size(); index++) {
            deliver(entry.batches().get(index), entry.slot(), entry.accepted().get(index));
        }
    }

    private void deliver(Batch batch, long slot, boolean accepted) {
        BatchId id = batch.id();
        if (Control.isControl(id)) {
            if (replica.isOwn(id)) replica.controls.decided(id, accepted);
        } else if (accepted) {
            replica.applier.apply(batch, slot, replica.isOwn(id) ? replica.submitter.accepted(id) : null);
        } else {
            if (replica.isOwn(id)) replica.submitter.dropped(id);
            replica.count("batch.dropped");
        }
    }

    private void leadIfFavoured() {
        Core<?> core = replica.route.votingCore();
        if (core != null && history.favour().member() == replica.self()) core.transferLeadership(replica.self());
    }

    /** Another run with this member's identity has been here since: this is an old copy, or a clone has taken over. */
    private boolean isSuperseded() {
        return history.incarnationOf(replica.self()) > replica.submitter.incarnation();
    }

    private boolean mayVote() {
        return replica.isReplayed()
                && !replica.services.trust().awaitsWitnesses()
                && !replica.readmission.mayHaveForgotten()
                && replica.log.votes.epoch() <= history.configuration().epoch()
                && history.configuration().includes(replica.self());
    }

    private void startCore() {
        replica.log.votes.enter(history.configuration().epoch());
        host = history.epoch().startCore(replica);
        for (long member : replica.peers().reachable()) replica.progress.greet(member, true);
    }

    private void dropCore() {
        host = null;
        replica.reads.restart();
    }
}
