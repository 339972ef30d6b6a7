package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.quorum.Quorums;
import java.util.function.LongUnaryOperator;

/** The voters as this replica sees them: who they are, who can be reached, and who is first in line. */
final class VoterOrder {
    private final Host<Message> host;
    private final Schedule schedule;
    private final Electorate<Message> electorate;

    VoterOrder(Host<Message> host, Schedule schedule, Electorate<Message> electorate) {
        this.host = host;
        this.schedule = schedule;
        this.electorate = electorate;
    }

    int size() {
        return electorate.size();
    }

    Quorums quorums() {
        return electorate.quorums();
    }

    Quorums commitQuorums() {
        return electorate.commitQuorums();
    }

    Quorums majorities() {
        return electorate.majorities();
    }

    /** Negative for a member that has no vote. */
    int indexOf(long member) {
        return electorate.indexOf(member);
    }

    /** The voters but this one. */
    long[] others() {
        return electorate.others();
    }

    /** How many voters can be reached, this one included. */
    int reach() {
        int count = 1;
        for (long member : others()) {
            if (host.reachable(member)) count++;
        }
        return count;
    }

    /** Whether this replica reaches enough voters to get a slot decided. The leader may need fewer than the others. */
    boolean isQuorumReachable() {
        return leading() ? commitQuorums().isQuorum(host::reachable) : electorate.isQuorumReachable();
    }

    /** The round trip to the nearest quorum that does without one voter, given that to each member, or 0 if unknown. */
    long quorumRoundTripWithout(long silent, LongUnaryOperator trips) {
        // The round trips are negated, so that the highest number is the nearest. This replica's own stays 0.
        long[] nearness = new long[size()];
        for (long member : others()) {
            nearness[indexOf(member)] =
                    member != silent && host.reachable(member) ? -trips.applyAsLong(member) : Long.MIN_VALUE;
        }
        long nearest = quorums().highestReached(nearness);
        return nearest == Long.MIN_VALUE ? 0 : -nearest;
    }

    /** Whether this very core may use {@link Proposal#TOP}. */
    boolean leading() {
        return schedule.isLeader(host.self(), host.incarnation());
    }

    /**
     * The voter that work goes to: the leader or, before there has been one, the preferred voter. Nobody while
     * leaderless.
     */
    long expectedLeader() {
        return schedule.term() > 0 ? schedule.leader() : host.preferredLeader();
    }

    boolean reachesExpectedLeader() {
        long expectedLeader = expectedLeader();
        return expectedLeader != Host.NOBODY && host.reachable(expectedLeader);
    }

    /** The voter that would propose first. */
    long firstInLine() {
        if (reachesExpectedLeader()) return expectedLeader();
        for (VoterStats stats : schedule.order()) {
            if (host.reachable(stats.member())) return stats.member();
        }
        return schedule.order().get(0).member();
    }

    /**
     * This replica's place in the hedging order, from 1. The expected leader and unreachable voters are not counted.
     */
    int rank() {
        long expectedLeader = expectedLeader();
        int rank = 1;
        for (VoterStats stats : schedule.order()) {
            long member = stats.member();
            if (member == host.self()) break;
            if (member != expectedLeader && host.reachable(member)) rank++;
        }
        return rank;
    }

    void sendToOthers(Message message) {
        electorate.sendToOthers(message);
    }
}
