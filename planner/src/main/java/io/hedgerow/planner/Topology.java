package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.EPaxos;
import io.hedgerow.planner.internal.model.QuorumDelay;
import io.hedgerow.planner.internal.model.RoundTrip;
import java.util.List;
import java.util.stream.IntStream;

/** A deployment's network delays in milliseconds, by replica, with all replicas up or one lost. */
final class Topology {
    private static final int NONE = -1;

    /** Keeps the sampling of a large cluster, whose draws each cost more, to the time that a small one takes. */
    private static final int MAX_SAMPLES = 8_100_000;

    private final Deployment deployment;
    private final List<QuorumDelay> majorities;
    private final List<QuorumDelay> fastQuorums;
    private final int lost;
    private final double[] originShares;
    private final double[] clientTrips;
    private final double nearestTrip;

    static Topology of(Deployment deployment) {
        int majority = QuorumDelay.majority(deployment.replicas());
        int fast = EPaxos.fastQuorum(deployment.replicas());
        List<QuorumDelay> majorities = delays(deployment, majority);
        return new Topology(deployment, majorities, fast == majority ? majorities : delays(deployment, fast), NONE);
    }

    private static List<QuorumDelay> delays(Deployment deployment, int quorum) {
        int replicas = deployment.replicas();
        int draws = Math.min(QuorumDelay.DEFAULT_DRAWS, MAX_SAMPLES / (replicas * replicas));
        return IntStream.range(0, replicas)
                .mapToObj(leader -> QuorumDelay.of(followers(deployment, leader), quorum, draws))
                .toList();
    }

    private static List<RoundTrip> followers(Deployment deployment, int leader) {
        return IntStream.range(0, deployment.replicas())
                .filter(replica -> replica != leader)
                .mapToObj(
                        replica -> deployment.network().between(deployment.siteOf(leader), deployment.siteOf(replica)))
                .toList();
    }

    private Topology(Deployment deployment, List<QuorumDelay> majorities, List<QuorumDelay> fastQuorums, int lost) {
        this.deployment = deployment;
        this.majorities = majorities;
        this.fastQuorums = fastQuorums;
        this.lost = lost;
        originShares = new double[deployment.replicas()];
        clientTrips = new double[deployment.replicas()];
        double nearest = 0;
        for (int site = 0; site < deployment.network().means().size(); site++) {
            double share = deployment.clientShare(site);
            List<Integer> origins = originsFor(site);
            for (int origin : origins) {
                originShares[origin] += share / origins.size();
                nearest += share / origins.size() * fromSite(site, origin);
            }
            for (int replica = 0; replica < clientTrips.length; replica++) {
                clientTrips[replica] += share * fromSite(site, replica);
            }
        }
        nearestTrip = nearest;
    }

    /** Clients use their own site's replica, or else spread over the nearest ones. */
    private List<Integer> originsFor(int site) {
        List<Integer> own = live().filter(replica -> deployment.siteOf(replica) == site)
                .boxed()
                .toList();
        double shortest =
                live().mapToDouble(replica -> fromSite(site, replica)).min().orElseThrow();
        return own.isEmpty()
                ? live().filter(replica -> fromSite(site, replica) == shortest)
                        .boxed()
                        .toList()
                : own;
    }

    private double fromSite(int site, int replica) {
        return deployment.network().means().millis(site, deployment.siteOf(replica));
    }

    boolean survivesALoss() {
        return deployment.replicas() > quorum();
    }

    /** The lost site's clients stay, and turn to the other replicas. */
    Topology without(int replica) {
        return new Topology(deployment, majorities, fastQuorums, replica);
    }

    int replicas() {
        return deployment.replicas();
    }

    int quorum() {
        return QuorumDelay.majority(replicas());
    }

    IntStream live() {
        return IntStream.range(0, replicas()).filter(replica -> replica != lost);
    }

    int liveCount() {
        return lost == NONE ? replicas() : replicas() - 1;
    }

    String nameOf(int replica) {
        return deployment.nameOf(replica);
    }

    double roundTrip(int from, int to) {
        return from == to ? 0 : fromSite(deployment.siteOf(from), to);
    }

    double farthestPeer(int replica) {
        return live().mapToDouble(peer -> roundTrip(replica, peer)).max().orElseThrow();
    }

    /** The share of all commands that clients hand to this replica. */
    double originShare(int replica) {
        return originShares[replica];
    }

    /** The share of all commands that come from this replica's own site. */
    double localShare(int replica) {
        return deployment.clientShare(deployment.siteOf(replica));
    }

    /** The mean round trip from all clients to this replica. */
    double clientTrip(int replica) {
        return clientTrips[replica];
    }

    /** The mean round trip from each client to its nearest replica. */
    double nearestTrip() {
        return nearestTrip;
    }

    double majorityDelay(int leader) {
        return delay(majorities, leader);
    }

    double fastQuorumDelay(int leader) {
        return delay(fastQuorums, leader);
    }

    private double delay(List<QuorumDelay> byLeader, int leader) {
        QuorumDelay delay = byLeader.get(leader);
        return lost == NONE ? delay.mean() : delay.meanWithout(lost < leader ? lost : lost - 1);
    }
}
