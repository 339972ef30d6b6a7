package io.hedgerow.internal.history;

import io.hedgerow.internal.consensus.Host;
import java.util.List;

/**
 * The members that the directory wants a group to have, by storage id.
 *
 * @param version grows whenever that group's plan changes
 * @param witness {@link Host#NOBODY} if the group is to use none
 */
public record Plan(long version, List<Long> voters, List<Long> learners, long witness) {
    public Plan(long version, List<Long> voters, List<Long> learners) {
        this(version, voters, learners, Host.NOBODY);
    }

    /** Whether the member is to have a replica. */
    public boolean includes(long member) {
        return voters.contains(member) || learners.contains(member);
    }
}
