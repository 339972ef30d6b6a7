package io.hedgerow.api;

import java.util.List;

/**
 * Where one group lives. Members are given by name.
 *
 * @param replicas how many it should have, or 0 if it is on every voter and learner
 * @param home the zone in which its voters should be, or nothing
 * @param detail why it is not {@code SETTLED}, and what holds back a repair; else empty
 * @param voters those that it has once the present move is over
 * @param learners those that hold a copy and have no vote, apart from any that are joining or leaving
 * @param joining those of its voters and learners that have yet to take up their part
 * @param leaving those that keep a replica or a vote until the present move is over
 * @param absent those of all the above that are down or cut off
 */
public record Placement(
        String group,
        int replicas,
        String home,
        State state,
        String detail,
        List<String> voters,
        List<String> learners,
        List<String> joining,
        List<String> leaving,
        List<String> absent) {
    /** How a group stands. If several apply, the last is given. */
    public enum State {
        /** All its voters are up, and where they should be. */
        SETTLED,
        /** A replica or a vote is on its way to another member, or is waiting for its turn. */
        MOVING,
        /** Fewer voters are up than it should have. */
        SHORT,
        /** Too few voters are up to decide anything. It is never rebuilt without them. */
        NO_MAJORITY
    }
}
