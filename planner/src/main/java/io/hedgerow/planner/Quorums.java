package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.QuorumDelay;

/**
 * How many of a group's voters each kind of step needs.
 *
 * @param commit the voters that decide a command on the usual path
 */
public record Quorums(int voters, int commit) {
    static Quorums majorities(int voters) {
        return new Quorums(voters, QuorumDelay.majority(voters));
    }

    /** Refuses what the library would: a commit quorum below 2 or above a majority. */
    static Quorums committingOn(int commit, int voters) {
        if (commit < 2) {
            throw new IllegalArgumentException("a commit quorum must be at least 2, not " + commit
                    + ": a write with one copy is lost with that one disk");
        }
        if (commit > QuorumDelay.majority(voters)) {
            throw new IllegalArgumentException("a commit quorum must be at most a majority, which is "
                    + QuorumDelay.majority(voters) + " of " + voters + " voters, not " + commit);
        }
        return new Quorums(voters, commit);
    }

    public int majority() {
        return QuorumDelay.majority(voters);
    }

    /** The voters that a new leader must hear from, so as to meet every commit quorum. */
    public int recovery() {
        return Math.max(voters - commit + 1, majority());
    }

    /** How many voters may fail, whichever they are, while the group goes on. */
    public int failuresSurvived() {
        return voters - recovery();
    }
}
