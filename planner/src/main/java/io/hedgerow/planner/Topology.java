package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.EPaxos;
import io.hedgerow.planner.internal.model.QuorumDelay;
import io.hedgerow.planner.internal.model.RoundTrip;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * A deployment's network delays in milliseconds, by replica, with all replicas up or one lost. Voters are numbered before
 * learners.
 */
final class Topology {
    private static final int NONE = -1;
    /** Keeps the sampling of a large cluster, whose draws each cost more, to the time that a small one takes. */
    private static final int MAX_SAMPLES = 8_100_000;

    private final Deployment deployment;
    /** For each size of quorum, each voter's delay. Filled as needed, and shared with the topologies after a loss. */
    private final Map<Integer, List<QuorumDelay>> quorumDelays;

    private final int lost;
    private final double[] originShares;

    static Topology of(Deployment deployment) {
        return new Topology(deployment, new ConcurrentHashMap<>(), NONE);
    }

    private Topology(Deployment deployment, Map<Integer, List<QuorumDelay>> quorumDelays, int lost) {
        this.deployment = deployment;
        this.quorumDelays = quorumDelays;
        this.lost = lost;
        originShares = new double[deployment.replicas()];
        for (int site : clientSites().toArray()) {
            double share = deployment.clientShare(site);
            List<Integer> origins = originsFor(site);
            origins.forEach(origin -> originShares[origin] += share / origins.size());
        }
    }

    IntStream clientSites() {
        return IntStream.range(0, deployment.network().means().size()).filter(site -> clientShare(site) > 0);
    }

    double clientShare(int site) {
        return deployment.clientShare(site);
    }

    int siteNamed(String name) {
        return deployment.network().means().indexOf(name);
    }

    /** Clients use their own site's replicas, or else spread over the nearest ones. */
    List<Integer> originsFor(int site) {
        List<Integer> own =
                live().filter(replica -> isAt(replica, site)).boxed().toList();
        double shortest =
                live().mapToDouble(replica -> fromSite(site, replica)).min().orElseThrow();
        return own.isEmpty()
                ? live().filter(replica -> fromSite(site, replica) == shortest)
                        .boxed()
                        .toList()
                : own;
    }

    boolean isAt(int replica, int site) {
        return deployment.siteOf(replica) == site;
    }

    double fromSite(int site, int replica) {
        return deployment.network().means().millis(site, deployment.siteOf(replica));
    }

    /** One replica of each site. */
    IntStream sites() {
        return live().filter(replica -> !hasHome() || replica == 0 || !votes(replica));
    }

    /** The voters that differ as leaders. Those of a home are all alike. */
    IntStream leaders() {
        return hasHome() ? voters().limit(1) : voters();
    }

    /** Whether the group goes on without the site of this replica. */
    boolean survivesLosing(int replica) {
        return !votes(replica) || (!hasHome() && quorums().failuresSurvived() > 0);
    }

    /** The lost site's clients stay, and turn to the other replicas. */
    Topology without(int replica) {
        return new Topology(deployment, quorumDelays, replica);
    }

    boolean hasHome() {
        return deployment.home().isPresent();
    }

    int replicas() {
        return deployment.replicas();
    }

    Quorums quorums() {
        return deployment.quorums();
    }

    boolean votes(int replica) {
        return replica < quorums().voters();
    }

    IntStream live() {
        return IntStream.range(0, replicas()).filter(replica -> replica != lost);
    }

    /** Those that are live. */
    IntStream voters() {
        return live().filter(this::votes);
    }

    int liveCount() {
        return lost == NONE ? replicas() : replicas() - 1;
    }

    int voterCount() {
        return quorums().voters() - (lost != NONE && votes(lost) ? 1 : 0);
    }

    String nameOf(int replica) {
        return deployment.nameOf(replica);
    }

    double roundTrip(int from, int to) {
        return from == to ? 0 : deployment.between(from, to).mean();
    }

    double farthestVoter(int replica) {
        return voters().mapToDouble(peer -> roundTrip(replica, peer)).max().orElseThrow();
    }

    /** The share of all commands that clients hand to this replica. */
    double originShare(int replica) {
        return originShares[replica];
    }

    /** The share of all commands that this voter proposes where there is no leader: its own, and learners' in turn. */
    double ownedShare(int voter) {
        return hasHome() ? 1.0 / voterCount() : originShares[voter];
    }

    double majorityDelay(int leader) {
        return delay(quorums().majority(), leader);
    }

    double commitDelay(int leader) {
        return delay(quorums().commit(), leader);
    }

    double recoveryDelay(int leader) {
        return delay(quorums().recovery(), leader);
    }

    double fastQuorumDelay(int leader) {
        return delay(EPaxos.fastQuorum(quorums().voters()), leader);
    }

    private double delay(int quorum, int leader) {
        QuorumDelay delay = quorumDelays.computeIfAbsent(quorum, this::sample).get(leader);
        return lost == NONE || !votes(lost) ? delay.mean() : delay.meanWithout(lost < leader ? lost : lost - 1);
    }

    private List<QuorumDelay> sample(int quorum) {
        int voters = quorums().voters();
        int draws = Math.min(QuorumDelay.DEFAULT_DRAWS, MAX_SAMPLES / (voters * voters));
        return IntStream.range(0, voters)
                .mapToObj(leader -> QuorumDelay.of(followers(leader), quorum, draws))
                .toList();
    }

    private List<RoundTrip> followers(int leader) {
        return IntStream.range(0, quorums().voters())
                .filter(voter -> voter != leader)
                .mapToObj(voter -> deployment.between(leader, voter))
                .toList();
    }
}
