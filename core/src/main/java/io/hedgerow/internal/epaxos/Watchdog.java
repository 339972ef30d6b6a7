package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.epaxos.Message.Ask;
import io.hedgerow.internal.epaxos.Message.DiskProbe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that no instance stays open. It repeats requests, asks the other voters, and at last recovers. Nothing
 * here bears on safety.
 *
 * <p>It counts <em>ticks</em>, a quarter of a timeout apart, and only while an instance is open. A voter that was
 * frozen counts one, and so reads what has arrived before it blames anybody.
 */
final class Watchdog {
    /** The first tick may come at once, so only the second shows that an instance is late. */
    private static final int TICKS_BEFORE_ASKING = 2;

    private static final int TICKS_BEFORE_RECOVERY = Electorate.RETRIES_PER_TIMEOUT + 1;
    private static final int TICKS_BEFORE_FORGETTING = 2;
    private static final int MAX_TICKS_FOR_ROUNDS = 8;
    private static final int MAX_TICKS_BETWEEN_RESENDS = 16;
    private static final int CHEAP_BYTES = 4 << 10;

    private final Rows rows;
    private final Host<Message> host;
    private final Instances instances;
    private final Attempts attempts;

    /** For each row, the voters that have said since the last tick that they cannot reach its owner, as bits. */
    private final long[] outOfReach;

    /** What other voters have logged. It is left to catching up, for as long as one of them goes on saying so. */
    private final long[] loggedElsewhere;

    private int ticksSinceBehind;
    private long tickAt = Host.NEVER;
    private boolean diskIsBehind;

    /** Whether messages may have been lost since the last flush: the core is new, or a link has come or gone. */
    private boolean surroundingsChanged = true;

    Watchdog(Rows rows, Instances instances, Attempts attempts) {
        this.rows = rows;
        this.host = rows.host;
        this.instances = instances;
        this.attempts = attempts;
        outOfReach = new long[rows.count()];
        loggedElsewhere = new long[rows.count()];
    }

    void onOutOfReach(long from, int row) {
        outOfReach[row] |= rows.bitOf(from);
    }

    void onBehind(RowVector logged) {
        if (rows.logged.containsAll(logged)) return;
        host.catchUp();
        logged.raise(loggedElsewhere);
        ticksSinceBehind = 0;
    }

    void onDiskProbe() {
        diskIsBehind = false;
    }

    void reachabilityChanged(long voter) {
        surroundingsChanged = true;
        outOfReach[rows.electorate.indexOf(voter)] = 0;
        if (host.reachable(voter)) attempts.repeatTo(voter);
    }

    /** Returns when to be called again. */
    long flush() {
        if (!instances.hasOpen()) {
            tickAt = Host.NEVER;
            return tickAt;
        }
        boolean ticks = tickAt <= host.now();
        if (ticks) tick();
        if (ticks || tickAt == Host.NEVER) tickAt = host.now() + rows.electorate.retryNanos();
        for (int row = 0; row < rows.count(); row++) {
            if (instances.hasOpen(row) && (surroundingsChanged || !host.reachable(rows.ownerOf(row)))) hurry(row);
        }
        surroundingsChanged = false;
        return tickAt;
    }

    private void tick() {
        Arrays.fill(outOfReach, 0);
        confirmBehind();
        List<Instance> late = new ArrayList<>();
        for (int row = 0; row < rows.count(); row++) {
            for (Instance instance : instances.open(row, loggedElsewhere[row])) {
                if (instance.isSettled()) continue;
                instance.ticksOpen++;
                // While this disk is slow, others are likely to be. A recovery would then undo work that is under way.
                if (!diskIsBehind) instance.ticksOfBallot++;
                if (instance.ticksOpen >= TICKS_BEFORE_ASKING) attendTo(instance, late);
            }
        }
        if (!late.isEmpty()) rows.electorate.sendToOthers(askAbout(late));
        if (diskIsBehind) return;
        diskIsBehind = true;
        host.sendWhenDurable(host.self(), new DiskProbe());
    }

    /** Those who are ahead may die before this voter has caught up. It must then finish the instances after all. */
    private void confirmBehind() {
        if (++ticksSinceBehind > TICKS_BEFORE_FORGETTING) Arrays.fill(loggedElsewhere, 0);
        List<InstanceId> first = new ArrayList<>();
        for (int row = 0; row < rows.count(); row++) {
            long committed = instances.committedThrough(row);
            if (committed < loggedElsewhere[row]) first.add(new InstanceId(row, committed + 1));
        }
        if (!first.isEmpty()) rows.electorate.sendToOthers(new Ask(first, List.of()));
    }

    private void attendTo(Instance instance, List<Instance> late) {
        Attempt attempt = attempts.of(instance.id);
        boolean overdue = instance.ticksOfBallot >= patience(instance) && (attempt == null || attempt.mayBeStuck());
        if (overdue && rows.electorate.isQuorumReachable()) {
            attempts.recover(instance);
        } else if (attempt == null) {
            // The answer may be large, and may be on its way already.
            if (instance.proposal != null || isLargeResendDue(instance)) late.add(instance);
        } else if (!diskIsBehind && (isSmall(attempt.proposal) || isLargeResendDue(instance))) {
            for (long other : rows.electorate.others()) {
                if (host.reachable(other)) attempt.repeatTo(other);
            }
        }
    }

    /** Voters take turns, and wait longer for each ballot that has failed, so that one of them gets to finish. */
    private long patience(Instance instance) {
        return TICKS_BEFORE_RECOVERY
                + rows.placeAfter(instance.id.row())
                + Math.min(instance.promised.round(), MAX_TICKS_FOR_ROUNDS);
    }

    /**
     * Deals at once with the instances that nobody is working on. That an owner cannot be reached from here is not
     * enough: if only the link between the two is down, each would keep turning the other's instances into no-ops.
     */
    private void hurry(int row) {
        boolean reachable = host.reachable(rows.ownerOf(row));
        boolean ownerIsGone = !reachable && rows.electorate.quorums().isQuorum(voter -> cannotReach(voter, row));
        boolean mayRecover = rows.electorate.isQuorumReachable();
        List<Instance> unasked = new ArrayList<>();
        for (Instance instance : instances.open(row, loggedElsewhere[row])) {
            if (instance.isSettled() || attempts.of(instance.id) != null) continue;
            if (mayRecover && isAbandoned(instance, ownerIsGone)) {
                attempts.recover(instance);
            } else if (surroundingsChanged || !instance.askedAbout) {
                instance.askedAbout = true;
                unasked.add(instance);
            }
        }
        if (!unasked.isEmpty()) rows.electorate.sendToOthers(askAbout(unasked));
    }

    /** A ballot of an earlier core of this voter is never taken up again, not even ballot zero. */
    private boolean isAbandoned(Instance instance, boolean ownerIsGone) {
        boolean first = instance.promised.equals(Ballot.ZERO);
        long worker = first ? rows.ownerOf(instance.id.row()) : instance.promised.member();
        return worker == host.self() || (ownerIsGone && !host.reachable(worker));
    }

    private boolean cannotReach(long voter, int row) {
        return voter == host.self() || (outOfReach[row] & rows.bitOf(voter)) != 0;
    }

    private static Ask askAbout(List<Instance> open) {
        List<InstanceId> held = new ArrayList<>();
        List<InstanceId> lacking = new ArrayList<>();
        for (Instance instance : open) (instance.proposal != null ? held : lacking).add(instance.id);
        return new Ask(held, lacking);
    }

    private static boolean isSmall(@Nullable Proposal proposal) {
        return proposal == null || proposal.sizeBytes() < CHEAP_BYTES;
    }

    /** These back off, since repeats at a steady pace could fill a slow link that is still busy with the first copy. */
    private static boolean isLargeResendDue(Instance instance) {
        return Integer.bitCount(instance.ticksOpen) == 1 || instance.ticksOpen % MAX_TICKS_BETWEEN_RESENDS == 0;
    }
}
