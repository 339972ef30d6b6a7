package io.hedgerow.internal.raft;

import java.util.Set;
import java.util.TreeSet;

/** One round of asking the voters for support. It asks again every tick, until it has a quorum or times out. */
abstract sealed class Campaigner extends Role permits PreCandidate, Candidate {
    private final Set<Long> supporters = new TreeSet<>();
    private final long givesUpAt;
    private long askAgainAt;

    Campaigner(RaftCore core) {
        super(core);
        givesUpAt = core.randomDeadline();
        askAgainAt = host.now() + core.tick();
    }

    abstract void ask(long voter);

    abstract void won();

    abstract void timedOut();

    @Override
    void begin() {
        askAll();
    }

    final void askAll() {
        for (long voter : log.voters().all()) askIfUndecided(voter);
    }

    final void askIfUndecided(long voter) {
        boolean open = voter != host.self() && !supporters.contains(voter);
        if (open && log.voters().contains(voter) && host.reachable(voter)) ask(voter);
    }

    /** Support from outside the latest configuration, this member's own included, counts for nothing. */
    final void supportedBy(long member) {
        supporters.add(member);
        if (log.voters().isQuorum(supporters::contains)) won();
    }

    @Override
    final void reachabilityChanged(long member) {
        askIfUndecided(member);
    }

    @Override
    final long deadline() {
        return Math.min(givesUpAt, askAgainAt);
    }

    @Override
    final void wake() {
        if (!core.mayCampaign()) {
            core.stepDown();
        } else if (host.now() >= givesUpAt) {
            timedOut();
        } else {
            askAgainAt = host.now() + core.tick();
            askAll();
        }
    }
}
