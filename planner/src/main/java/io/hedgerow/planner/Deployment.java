package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.Ranges;
import io.hedgerow.planner.internal.model.RoundTrip;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where the replicas and the clients are. Clients may be at sites that hold no replica. Immutable. */
public final class Deployment {
    public static final int MAX_REPLICAS = 64;

    /** The fewest voters that the library accepts in a home zone. */
    public static final int MIN_HOME_VOTERS = 3;

    private static final int MAJORITY = 0;

    /**
     * The site that holds all the voters.
     *
     * @param roundTripMs between two members there
     */
    public record Home(String site, int voters, double roundTripMs) {}

    private final Network network;
    /** Voters come first, and then the learners of a group with a home. */
    private final int[] replicaSites;

    private final double[] clientShares;
    private final @Nullable Home home;
    private final int commitQuorum;
    private final Quorums quorums;

    private Deployment(
            Network network, int[] replicaSites, double[] clientShares, @Nullable Home home, int commitQuorum) {
        Ranges.require("the number of replicas", replicaSites.length, 1, MAX_REPLICAS);
        IntStream withClients = IntStream.range(0, clientShares.length).filter(site -> clientShares[site] > 0);
        IntStream.concat(Arrays.stream(replicaSites), withClients).forEach(site -> {
            for (int replica : replicaSites) network.means().requireMeasured(site, replica);
        });
        this.network = network;
        this.replicaSites = replicaSites;
        this.clientShares = clientShares;
        this.home = home;
        this.commitQuorum = commitQuorum;
        int voters = home == null ? replicaSites.length : home.voters();
        quorums = commitQuorum == MAJORITY ? Quorums.majorities(voters) : Quorums.committingOn(commitQuorum, voters);
    }

    /** One replica at each of these sites, and the clients spread evenly over them. */
    public static Deployment of(Network network, List<String> sites) {
        return of(network, sites, evenly(sites));
    }

    /**
     * One replica at each of these sites.
     *
     * @param clients each site's share of the load, in any unit; a site that is left out has none
     */
    public static Deployment of(Network network, List<String> sites, Map<String, Double> clients) {
        return new Deployment(network, indexes(network, sites), shares(network, clients), null, MAJORITY);
    }

    /**
     * Picks the sites among the candidates that give these clients the shortest network delay under one leader. Between
     * equals it prefers those that suffer least from losing a site. It passes over sets that need a round trip that is not
     * measured.
     *
     * @throws IllegalArgumentException if there are too many ways to choose
     */
    public static Deployment best(Network network, List<String> candidates, int replicas, Map<String, Double> clients) {
        return search(network, candidates, Quorums.majorities(replicas), clients);
    }

    /** The same, for a group with a {@linkplain #withCommitQuorum commit quorum}. */
    public static Deployment best(
            Network network, List<String> candidates, int replicas, Map<String, Double> clients, int commitQuorum) {
        return search(network, candidates, Quorums.committingOn(commitQuorum, replicas), clients)
                .withCommitQuorum(commitQuorum);
    }

    private static Deployment search(
            Network network, List<String> candidates, Quorums quorums, Map<String, Double> clients) {
        Ranges.require("the number of sites to choose", quorums.voters(), 1, Math.min(candidates.size(), MAX_REPLICAS));
        double[] shares = shares(network, clients);
        int[] sites = new SiteSearch(network.means(), shares, quorums).bestOf(indexes(network, candidates));
        return new Deployment(network, sites, shares, null, MAJORITY);
    }

    /**
     * Makes one of the sites the group's home zone. All voters are then there, and each other site keeps a learner: a
     * copy that takes calls but has no vote.
     *
     * @param roundTripMs between two members in the home
     */
    public Deployment withHome(String site, int voters, double roundTripMs) {
        int at = network.means().indexOf(site);
        String name = network.means().sites().get(at);
        if (!sites().contains(name)) {
            throw new IllegalArgumentException("the home " + SiteNames.quoted(name) + " is not among the sites with a"
                    + " replica: " + String.join(", ", sites()));
        }
        if (voters < MIN_HOME_VOTERS) {
            throw new IllegalArgumentException("a home zone needs at least " + MIN_HOME_VOTERS + " voters, not "
                    + voters + ": with fewer, the loss of one member would stop the group");
        }
        Ranges.require("the number of voters in the home", voters, MIN_HOME_VOTERS, MAX_REPLICAS);
        Ranges.require("the home's round trip in ms", roundTripMs, 0, RoundTrips.MAX_MILLIS);
        IntStream learners = Arrays.stream(replicaSites).distinct().filter(other -> other != at);
        int[] members = IntStream.concat(IntStream.generate(() -> at).limit(voters), learners)
                .toArray();
        return new Deployment(network, members, clientShares, new Home(name, voters, roundTripMs), commitQuorum);
    }

    /** Lets this many voters decide a command, from 2 to a majority. Only the protocols with one leader can. */
    public Deployment withCommitQuorum(int voters) {
        return new Deployment(
                network,
                replicaSites,
                clientShares,
                home,
                Quorums.committingOn(voters, quorums.voters()).commit());
    }

    /** The same sites and clients, with a voter at each site and majorities. */
    public Deployment spanning() {
        return new Deployment(network, Arrays.stream(replicaSites).distinct().toArray(), clientShares, null, MAJORITY);
    }

    public Optional<Home> home() {
        return Optional.ofNullable(home);
    }

    public Quorums quorums() {
        return quorums;
    }

    /** Whether a commit quorum was set, even one that equals a majority. */
    public boolean hasCommitQuorum() {
        return commitQuorum != MAJORITY;
    }

    /** The modelled protocols that the library would run here. */
    public List<Design> designs() {
        return Stream.of(Design.values())
                .filter(design -> !hasCommitQuorum() || design.takesCommitQuorum())
                .toList();
    }

    /** Equal shares of the load. */
    public static Map<String, Double> evenly(List<String> sites) {
        Map<String, Double> shares = new LinkedHashMap<>();
        sites.forEach(site -> shares.put(site, 1.0));
        return shares;
    }

    private static int[] indexes(Network network, List<String> sites) {
        return network.means().select(sites).sites().stream()
                .mapToInt(network.means()::indexOf)
                .toArray();
    }

    private static double[] shares(Network network, Map<String, Double> clients) {
        clients.forEach((site, share) -> Ranges.require("the share of clients at " + site, share, 0, 1e12));
        double total =
                clients.values().stream().mapToDouble(Double::doubleValue).sum();
        if (total == 0) {
            throw new IllegalArgumentException("at least one site needs a share of the clients above zero");
        }
        int[] sites = indexes(network, List.copyOf(clients.keySet()));
        double[] shares = new double[network.means().size()];
        int next = 0;
        for (double share : clients.values()) {
            shares[sites[next++]] = share / total;
        }
        return shares;
    }

    /** The sites that hold a replica. */
    public List<String> sites() {
        return Arrays.stream(replicaSites)
                .distinct()
                .mapToObj(network.means().sites()::get)
                .toList();
    }

    /** The sites that have clients, with shares that add up to 1. */
    public Map<String, Double> clients() {
        Map<String, Double> clients = new LinkedHashMap<>();
        for (int site = 0; site < clientShares.length; site++) {
            if (clientShares[site] > 0) {
                clients.put(network.means().sites().get(site), clientShares[site]);
            }
        }
        return clients;
    }

    public Network network() {
        return network;
    }

    int replicas() {
        return replicaSites.length;
    }

    /** Between two different replicas. */
    RoundTrip between(int from, int to) {
        return home != null && siteOf(from) == siteOf(to)
                ? new RoundTrip(home.roundTripMs(), 0)
                : network.between(siteOf(from), siteOf(to));
    }

    int siteOf(int replica) {
        return replicaSites[replica];
    }

    String nameOf(int replica) {
        return network.means().sites().get(replicaSites[replica]);
    }

    double clientShare(int site) {
        return clientShares[site];
    }
}
