package io.hedgerow.internal.raft;

import java.util.Set;
import java.util.TreeSet;

/** One round of asking the voters for support. It asks again every tick, until it has a quorum or times out. */
abstract class Campaigner extends Role {
    private final Set<Long> supporters = new TreeSet<>();
    private final long givesUpAt;
    private long askAgainAt;

    Campaigner(RaftState state, Transitions transitions) {
        super(state, transitions);
        givesUpAt = state.randomDeadline();
        askAgainAt = host.now() + state.tick();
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
        if (state.elects(supporters::contains)) won();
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
        if (!state.mayCampaign()) {
            transitions.stepDown();
        } else if (host.now() >= givesUpAt) {
            timedOut();
        } else {
            askAgainAt = host.now() + state.tick();
            askAll();
        }
    }
}
