package io.hedgerow.internal.group.compare;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.group.apply.Difference;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides a replica's {@link Standing} from its comparisons with the others. Only voters count, so a learner can stop
 * nobody but itself. Those of an earlier generation do not count either, since they are about to take another's state.
 *
 * @param generation this replica's, as in its {@link Choice}
 */
record StateVote(long self, long generation, Voters voters, Map<Long, PeerState> others) {
    /**
     * @param opponent a member that this replica differs from, unless it is sound
     * @param hopeless whether so many voters differ that no majority can come to agree with it
     */
    record Verdict(Standing standing, long opponent, boolean hopeless) {
        static final Verdict SOUND = new Verdict(Standing.SOUND, Host.NOBODY, false);
    }

    /** A member whose state an operator has chosen over this replica's, or {@link Host#NOBODY}. */
    long chosenAmong(LongPredicate available) {
        long chosen = Host.NOBODY;
        long highest = generation;
        for (Map.Entry<Long, PeerState> entry : others.entrySet()) {
            PeerState other = entry.getValue();
            boolean candidate = other.view.generation() > highest && other.view.standing() == Standing.SOUND;
            if (candidate && other.rulesOutChoice() && available.test(entry.getKey())) {
                chosen = entry.getKey();
                highest = other.view.generation();
            }
        }
        return chosen;
    }

    /** Also notes which of the others are overruled. */
    Verdict deliberate() {
        boolean hopeless = !couldAgree(voter -> true);
        Verdict verdict = Verdict.SOUND;
        for (Map.Entry<Long, PeerState> entry : others.entrySet()) {
            long member = entry.getKey();
            PeerState other = entry.getValue();
            Difference difference = other.difference();
            other.overruled = difference != null && !hopeless && (other.overruled || isBackedOver(difference));
            if (dispute(member) == null || other.overruled || verdict.standing == Standing.OUTVOTED) continue;
            if (other.view.overrules()) verdict = new Verdict(Standing.OUTVOTED, member, hopeless);
            else if (hopeless || other.view.standing() != Standing.OUTVOTED) {
                verdict = new Verdict(Standing.IN_DOUBT, member, hopeless);
            }
        }
        long chosen = chosenAmong(member -> true);
        return chosen == Host.NOBODY ? verdict : new Verdict(Standing.OUTVOTED, chosen, hopeless);
    }

    /** Whether the voters that are present, and are not known to differ from this replica, are a majority. */
    boolean couldAgree(LongPredicate present) {
        return voters.isQuorum(voter -> voter == self || (dispute(voter) == null && present.test(voter)));
    }

    private boolean isBackedOver(Difference difference) {
        return voters.isQuorum(voter -> {
            PeerState other = others.get(voter);
            return voter == self || (other != null && other.agreesOver(difference));
        });
    }

    private @Nullable Difference dispute(long member) {
        PeerState other = others.get(member);
        boolean counts = other != null && voters.contains(member) && other.view.generation() >= generation;
        return other != null && counts ? other.difference() : null;
    }
}
