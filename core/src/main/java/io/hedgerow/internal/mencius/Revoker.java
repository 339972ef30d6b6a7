package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to revoke one owner's slots (the paper's rule 3), and runs one {@link Revocation} of them at a time.
 * Nothing here bears on safety.
 */
final class Revoker {
    /** The paper's β: a block ends twice this far ahead, and the next is begun when less than this is left. */
    static final long LEAD_SLOTS = 100_000;

    private static final int MAX_PATIENCE_DOUBLINGS = 4;

    private final Host<Message> host;
    private final SlotOwners owners;
    private final Electorate<Message> electorate;
    private final Header header;
    private final Acceptor acceptor;
    private final long owner;
    private @Nullable Revocation running;
    private long startAt = Host.NEVER;
    private long yieldUntil;
    /** The highest ballot seen for this owner's slots, this member's or another's. */
    private Ballot latest = Ballot.ZERO;

    private int attempts;
    private long rivalsPage;

    Revoker(
            Host<Message> host,
            SlotOwners owners,
            Electorate<Message> electorate,
            Header header,
            Acceptor acceptor,
            long owner) {
        this.host = host;
        this.owners = owners;
        this.electorate = electorate;
        this.header = header;
        this.acceptor = acceptor;
        this.owner = owner;
    }

    long owner() {
        return owner;
    }

    @Nullable
    Revocation running() {
        return running;
    }

    /** Leaves another revoker of these slots the time to finish, unless this one's ballot is the higher. */
    void onRival(Ballot ballot) {
        // A dead rival's promise is repeated in every Nack, and must not renew the wait.
        if (!ballot.isAbove(latest)) return;
        latest = ballot;
        rivalsPage = 0;
        if (running != null) host.count("mencius.revoker_outbid");
        running = null;
        startAt = Host.NEVER;
        yieldUntil = host.now() + electorate.retryNanos() + electorate.backOffNanos(attempts);
    }

    /** A rival that is getting through many pages of votes would have to start again if it were outbid, and so on for ever. */
    void onPrepare(Ballot ballot, long pageFrom) {
        if (!ballot.equals(latest) || ballot.member() == host.self() || pageFrom <= rivalsPage) return;
        // On a slow link its pages, and the proposals after them, come slowly. So each lost duel doubles the patience.
        int doublings = rivalsPage == 0 ? 0 : Math.min(attempts, MAX_PATIENCE_DOUBLINGS);
        rivalsPage = pageFrom;
        startAt = Host.NEVER;
        yieldUntil = Math.max(yieldUntil, host.now() + (electorate.retryNanos() << doublings));
    }

    /**
     * Starts a revocation when its turn has come, and returns when to be called next.
     *
     * @param wanted the slots that should be revoked now, if any
     */
    long flush(@Nullable Range wanted) {
        if (running != null) {
            if (!running.isFinished() && electorate.isQuorumReachable()) return running.flush();
            running = null;
        }
        if (wanted == null || !electorate.isQuorumReachable()) {
            startAt = Host.NEVER;
            attempts = 0;
            return Host.NEVER;
        }
        if (startAt == Host.NEVER) startAt = Math.max(yieldUntil, host.now()) + waitNanos();
        // The wait may have been drawn while a backlog made round trips seem long. No turn is longer than four
        // timeouts.
        long longest = (electorate.size() + 2L) * 4 * electorate.timeoutNanos();
        if (startAt > host.now() + longest) {
            yieldUntil = 0;
            startAt = host.now() + waitNanos();
        }
        if (host.now() < startAt) return startAt;
        startAt = Host.NEVER;
        attempts++;
        host.count(owner == host.self() ? "mencius.revoked_own" : "mencius.revoked");
        latest = new Ballot(Math.max(header.highestRound, latest.round()) + 1, host.self());
        running = new Revocation(host, owners, electorate, latest, wanted);
        running.start(acceptor);
        return running.flush();
    }

    /** The owner goes first, then the steward, then the voters after it in turn. */
    private long waitNanos() {
        int turns = attempts > 0 ? 1 : 0;
        long voter = owner == host.self() ? owner : owners.steward(host.preferredLeader());
        for (int i = 0; i < electorate.size() && voter != host.self(); i++) {
            if (voter != owner && host.reachable(voter)) turns++;
            voter = electorate.nextAfter(voter, any -> true);
        }
        return turns == 0 ? 0 : turns * electorate.backOffNanos(attempts);
    }
}
