package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.Ranges;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Where the replicas and the clients are. Clients may be at sites that hold no replica. Immutable. */
public final class Deployment {
    public static final int MAX_REPLICAS = 64;

    private final Network network;
    private final int[] replicaSites;
    private final double[] clientShares;

    private Deployment(Network network, int[] replicaSites, double[] clientShares) {
        Ranges.require("the number of replicas", replicaSites.length, 1, MAX_REPLICAS);
        this.network = network;
        this.replicaSites = replicaSites;
        this.clientShares = clientShares;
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
        return new Deployment(network, indexes(network, sites), shares(network, clients));
    }

    /**
     * Picks the sites among the candidates that give these clients the shortest network delay under one leader. Between
     * equals it prefers those that suffer least from losing a site.
     *
     * @throws IllegalArgumentException if there are too many ways to choose
     */
    public static Deployment best(Network network, List<String> candidates, int replicas, Map<String, Double> clients) {
        Ranges.require("the number of sites to choose", replicas, 1, Math.min(candidates.size(), MAX_REPLICAS));
        double[] shares = shares(network, clients);
        SiteSearch search = new SiteSearch(network.means(), shares, replicas);
        return new Deployment(network, search.bestOf(indexes(network, candidates)), shares);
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
