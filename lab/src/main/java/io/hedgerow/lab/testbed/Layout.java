package io.hedgerow.lab.testbed;

import io.hedgerow.api.GroupOptions;
import java.util.Optional;

/**
 * Which members vote, and how many must agree.
 *
 * @param homeVoters how many members, from the first on, make up the group's home zone; 0 if all vote
 * @param commitQuorum 0 for a majority
 */
public record Layout(int homeVoters, int commitQuorum) {
    public static final Layout PLAIN = new Layout(0, 0);

    private static final String HOME = "home";

    /** Empty for a member outside the home. */
    Optional<String> zoneOf(int member) {
        return member < homeVoters ? Optional.of(HOME) : Optional.empty();
    }

    GroupOptions applyTo(GroupOptions plain) {
        GroupOptions options = homeVoters > 0 ? plain.withHome(HOME) : plain;
        return commitQuorum > 0 ? options.withCommitQuorum(commitQuorum) : options;
    }
}
