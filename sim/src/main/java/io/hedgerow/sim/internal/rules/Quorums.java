package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Voters;
import java.util.List;
import java.util.function.LongPredicate;

/** The referee's own count of quorums, so that a mistake in the cores' count cannot hide itself. */
final class Quorums {
    private Quorums() {}

    static boolean of(List<Long> voters, LongPredicate agrees) {
        int lead = 0;
        for (long voter : voters) lead += agrees.test(voter) ? 1 : -1;
        return lead > 0;
    }

    static boolean of(Voters voters, LongPredicate agrees) {
        return of(voters.members(), agrees) && (voters.outgoing().isEmpty() || of(voters.outgoing(), agrees));
    }
}
