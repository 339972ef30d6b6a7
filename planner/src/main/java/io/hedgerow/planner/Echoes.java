package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.LibraryDefaults;

/** Distant QuePaxa replicas tell each other of their votes, so a follower often knows a decision before it is told. */
final class Echoes {
    private Echoes() {}

    /** How much sooner than from the leader a member learns a fast-path decision, in ms. Jitter is left out. */
    static double saving(Topology topology, int leader, int member) {
        if (member == leader || !topology.votes(member) || topology.quorums().voters() > LibraryDefaults.ECHO_VOTERS) {
            return 0;
        }
        double heard = topology.voters()
                .filter(voter -> topology.majorityDelay(voter) >= LibraryDefaults.ECHO_FROM_MS)
                .mapToDouble(voter -> (topology.roundTrip(leader, voter) + topology.roundTrip(voter, member)) / 2)
                .sorted()
                .skip(topology.quorums().commit() - 1L)
                .findFirst()
                .orElse(Double.POSITIVE_INFINITY);
        double proposalArrives = topology.roundTrip(leader, member) / 2;
        double told = topology.commitDelay(leader) + proposalArrives;
        boolean listens = topology.majorityDelay(member) >= LibraryDefaults.ECHO_FROM_MS;
        return listens ? Math.max(0, told - Math.max(heard, proposalArrives)) : 0;
    }
}
