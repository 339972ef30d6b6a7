package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/** The referee's own count of one epoch's quorums, so that a mistake in the cores' count cannot hide itself. */
final class Quorums {
    private final Voters first;
    private final Supplier<List<Long>> granted;

    /** {@code granted} gives the half that the epoch's witness has synced so far, or none. */
    Quorums(Voters first, Supplier<List<Long>> granted) {
        this.first = first;
        this.granted = granted;
    }

    /** Whether those that agree are a majority. */
    static boolean of(List<Long> voters, LongPredicate agrees) {
        int lead = 0;
        for (long voter : voters) lead += agrees.test(voter) ? 1 : -1;
        return lead > 0;
    }

    static boolean of(Voters voters, LongPredicate agrees) {
        return of(voters.members(), agrees) && (voters.outgoing().isEmpty() || of(voters.outgoing(), agrees));
    }

    /** The voters with which the epoch began. */
    List<Long> voters() {
        return first.members();
    }

    /** Whether the epoch's quorums hold only for the voters with which it began. */
    boolean areTiedToVoters() {
        return first.witness() != Host.NOBODY || first.commitQuorum() != 0;
    }

    List<Long> grantedHalf() {
        return granted.get();
    }

    /** Whether those that agree share a voter with any others that pass this test. */
    boolean isQuorum(LongPredicate agrees) {
        return of(voters(), agrees) || holdsGrantedHalf(agrees);
    }

    /** Whether they are enough for the usual path of a decision. */
    boolean commit(LongPredicate agrees) {
        return isQuorum(agrees) || fillCommitQuorum(agrees);
    }

    /** Whether they are sure to find every decision, since the rest could not have made one. */
    boolean recover(LongPredicate agrees) {
        return isQuorum(agrees) && !fillCommitQuorum(agrees.negate());
    }

    /** The same two for Raft, whose voters may have changed since the epoch began. */
    boolean commit(Voters latest, LongPredicate agrees) {
        return areTiedToVoters() ? commit(agrees) : of(latest, agrees);
    }

    boolean recover(Voters latest, LongPredicate agrees) {
        return areTiedToVoters() ? recover(agrees) : of(latest, agrees);
    }

    private boolean fillCommitQuorum(LongPredicate agrees) {
        if (first.commitQuorum() == 0) return false;
        return voters().stream().filter(agrees::test).count() >= first.commitQuorum();
    }

    private boolean holdsGrantedHalf(LongPredicate agrees) {
        List<Long> half = grantedHalf();
        int lead = 0;
        for (long voter : voters()) lead += half.contains(voter) && agrees.test(voter) ? 1 : -1;
        return lead == 0;
    }
}
