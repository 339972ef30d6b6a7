package io.hedgerow.internal.paxos;

import io.hedgerow.internal.consensus.Backlog;
import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Forwarder;
import io.hedgerow.internal.consensus.Forwarder.Status;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.paxos.Message.Forward;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * What a voter does with its work while it has no ballot: hand it to the latest leader, or to a voter that can pass it
 * on, and say when neither helps and it is time to run phase 1. Nothing here bears on safety.
 *
 * <p>There are no heartbeats. A leader is judged only by those who wait for something, so an idle group is silent.
 */
final class Follower {
    /** Promises on a slow link can take longer than a few short timeouts, and rivals would outbid each other for ever. */
    private static final long BACK_OFF_REACH_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Host<Message> host;
    private final Electorate<Message> electorate;
    private final Backlog backlog;
    private final Forwarder<Message> forwarder;

    /** The highest ballot known to have finished phase 1. */
    private Ballot leader;

    private long lastRelay = Host.NOBODY;
    private long trustedUntil;
    private long backOffUntil;
    private int failures;

    Follower(Host<Message> host, Electorate<Message> electorate, Backlog backlog, Ballot leader) {
        this.host = host;
        this.electorate = electorate;
        this.backlog = backlog;
        this.leader = leader;
        forwarder = new Forwarder<>(host, electorate, backlog, batches -> new Forward(this.leader, batches, 0));
        sendVia(presumedLeader());
    }

    Ballot leader() {
        return leader;
    }

    long presumedLeader() {
        return leader.equals(Ballot.ZERO) ? host.preferredLeader() : leader.member();
    }

    /** Takes note of a ballot that has finished phase 1, and returns whether it is news. */
    boolean follow(Ballot ballot) {
        if (!ballot.isAbove(leader)) return false;
        leader = ballot;
        sendVia(ballot.member());
        backOffUntil = 0;
        trustedUntil = host.now() + electorate.timeoutNanos();
        return true;
    }

    void onDecision() {
        trustedUntil = host.now() + host.tuning().electionTimeoutNanos();
        failures = 0;
    }

    /** Whether the log has moved lately. While it does, a member that cannot see the leader must not unseat it. */
    boolean seesProgress() {
        return host.now() < trustedUntil;
    }

    boolean isInTouchWithLeader() {
        return forwarder.hasTarget() && forwarder.target() == leader.member() && host.reachable(leader.member());
    }

    void sendVia(long voter) {
        forwarder.redirect(voter);
    }

    /** Stops forwarding to a voter that forwards back to this member, since the work would go round for ever. */
    void onForward(long from, Ballot itsLeader) {
        if (from == forwarder.target() && itsLeader.equals(leader)) sendVia(Host.NOBODY);
    }

    void onReachable(long voter) {
        failures = 0;
        if (voter == forwarder.target() || voter == presumedLeader()) sendVia(voter);
    }

    /** Waits a random time, longer after each failure, so that of two rivals one gets through both phases. */
    void backOff() {
        backOffUntil = Math.max(backOffUntil, host.now() + electorate.backOffNanos(failures++, BACK_OFF_REACH_NANOS));
    }

    /** Leaves a candidate that has this member's promise the time to finish. */
    void awaitElection() {
        backOffUntil = host.now() + electorate.retryNanos() + electorate.backOffNanos(failures, BACK_OFF_REACH_NANOS);
    }

    /** Whether there is work, nobody to take it, and a fair chance of winning a ballot. */
    boolean shouldPrepare(long awaitedSlot) {
        return hasWork(awaitedSlot)
                && !forwarder.hasTarget()
                && host.now() >= backOffUntil
                && electorate.isQuorumReachable();
    }

    /** Hands on what has gathered, and returns when to be called next. */
    long flush(long awaitedSlot) {
        if (!hasWork(awaitedSlot)) {
            forwarder.idle();
            return Host.NEVER;
        }
        if (forwarder.hasTarget()) watch(awaitedSlot);
        if (!forwarder.hasTarget()) {
            if (host.now() < backOffUntil) return backOffUntil;
            if (electorate.isQuorumReachable() || !findRelay()) return Host.NEVER;
            watch(awaitedSlot);
        }
        return forwarder.flush();
    }

    private boolean hasWork(long awaitedSlot) {
        return !backlog.isEmpty() || awaitedSlot > host.prefix();
    }

    private void watch(long awaitedSlot) {
        // The complement keeps a count of batches from ever being mistaken for the same number of slots.
        Status status = forwarder.check(backlog.isEmpty() ? host.prefix() : ~backlog.progress());
        if (!host.reachable(forwarder.target()) || status == Status.TIMED_OUT) {
            host.count("paxos.leader_suspected");
            sendVia(Host.NOBODY);
            // All followers notice a crash at the same moment.
            if (host.self() != host.preferredLeader()) backOff();
        } else if (status != Status.WAITING) {
            host.catchUp();
            host.send(forwarder.target(), new Forward(leader, List.of(), awaitedSlot));
        }
    }

    private boolean findRelay() {
        lastRelay = forwarder.relayAfter(lastRelay);
        if (lastRelay == Host.NOBODY) return false;
        host.count("paxos.relayed");
        sendVia(lastRelay);
        backOff();
        return true;
    }
}
