package io.hedgerow.cli.plan;

import io.hedgerow.planner.Deployment;
import io.hedgerow.planner.LatencyTable;
import io.hedgerow.planner.LatencyTable.Selection;
import io.hedgerow.planner.Network;
import io.hedgerow.planner.RoundTrips;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code plan} that say where replicas and clients are. */
final class PlanSites {
    private static final int LAN_REPLICAS = 3;
    private static final double LAN_ROUND_TRIP_MS = 0.4;

    @Option(names = "--rtt", paramLabel = "FILE", description = "A CSV or Markdown table of round trips, in ms.")
    private @Nullable Path matrix;

    @Option(
            names = "--sites",
            paramLabel = "SITE",
            split = ",",
            description = "The sites that each get a replica. Default: all that the matrix measures.")
    private List<String> sites = new ArrayList<>();

    @Option(names = "--choose", paramLabel = "N", description = "Pick the best N of those sites.")
    private @Nullable Integer choose;

    @Option(names = "--lan", description = "Plan for one LAN instead of a matrix.")
    private boolean lan;

    @Option(
            names = "--replicas",
            paramLabel = "N",
            description = "The LAN cluster's size. Default: " + LAN_REPLICAS + ".")
    private @Nullable Integer replicas;

    @Option(
            names = "--lan-rtt",
            paramLabel = "MS",
            description = "The round trip on the LAN, or in the home. Default: " + LAN_ROUND_TRIP_MS
                    + ", or the matrix's diagonal.")
    private @Nullable Double lanRoundTrip;

    @Option(names = "--jitter", paramLabel = "MS", description = "Every round trip's standard deviation. Default: 0.")
    private @Nullable Double jitter;

    @Option(
            names = "--jitter-matrix",
            paramLabel = "FILE",
            description = "A standard deviation for each pair, laid out like --rtt.")
    private @Nullable Path jitterMatrix;

    @Option(
            names = "--clients",
            paramLabel = "SITE=SHARE",
            split = ",",
            description =
                    "Each site's share of the load, in any unit; the site needs no replica. Default: even over --sites.")
    private List<String> clients = new ArrayList<>();

    @Option(
            names = "--home",
            paramLabel = "SITE",
            description = "Put all voters at this site. The others keep copies that take calls and do not vote.")
    private @Nullable String home;

    @Option(
            names = "--home-voters",
            paramLabel = "N",
            description = "The voters in the home. Default: " + Deployment.MIN_HOME_VOTERS + ".")
    private @Nullable Integer homeVoters;

    @Option(
            names = "--commit-quorum",
            paramLabel = "Q",
            description = "Commit on Q voters, from 2 to a majority. The group then survives only Q - 1 failures.")
    private @Nullable Integer commitQuorum;

    /** A deployment, and a sentence for each site of the table that it passed over. */
    record Choice(Deployment deployment, List<String> leftOut) {}

    Choice read() throws IOException {
        refuse(home == null && homeVoters != null, "--home-voters goes with --home");
        if (matrix == null) {
            Network network = lan();
            return new Choice(place(network, network.means().sites()), List.of());
        }
        refuse(lan, "give --rtt or --lan, not both");
        refuse(
                replicas != null || (lanRoundTrip != null && home == null),
                "--replicas and --lan-rtt go with --lan; with --rtt, use --sites or --choose");
        refuse(jitter != null && jitterMatrix != null, "give --jitter or --jitter-matrix, not both");
        refuse(home != null && choose != null, "--home puts every voter at one site, which leaves nothing to --choose");
        LatencyTable table = LatencyTable.read(matrix);
        Selection candidates = candidates(table);
        Network network = wan(table.trips(), candidates.sites());
        return new Choice(place(network, candidates.sites()), candidates.leftOut());
    }

    private Selection candidates(LatencyTable table) {
        Selection named = sites.isEmpty() ? table.listed() : new Selection(sites, List.of());
        // A search for given clients needs only the pairs of the set that it picks, and passes over the gaps itself.
        if (choose != null && !clients.isEmpty()) return table.notingGaps(named);
        return choose == null && !sites.isEmpty() ? named : table.withoutGaps(named);
    }

    private Deployment place(Network network, List<String> candidates) {
        Map<String, Double> shares = clients.isEmpty() ? Deployment.evenly(candidates) : clientShares();
        if (choose != null) {
            return commitQuorum == null
                    ? Deployment.best(network, candidates, choose, shares)
                    : Deployment.best(network, candidates, choose, shares, commitQuorum);
        }
        Deployment deployment = Deployment.of(network, candidates, shares);
        if (home != null) {
            int site = network.means().indexOf(home);
            double diagonal = network.means().millis(site, site);
            deployment = deployment.withHome(
                    home,
                    Objects.requireNonNullElse(homeVoters, Deployment.MIN_HOME_VOTERS),
                    Objects.requireNonNullElse(lanRoundTrip, diagonal > 0 ? diagonal : LAN_ROUND_TRIP_MS));
        }
        return commitQuorum == null ? deployment : deployment.withCommitQuorum(commitQuorum);
    }

    private Network lan() {
        refuse(!lan, "give --rtt FILE for a matrix of round trips, or --lan");
        refuse(
                !sites.isEmpty() || choose != null || jitterMatrix != null || home != null,
                "--sites, --choose, --home and --jitter-matrix go with --rtt, not --lan");
        return Network.lan(
                Objects.requireNonNullElse(replicas, LAN_REPLICAS),
                Objects.requireNonNullElse(lanRoundTrip, LAN_ROUND_TRIP_MS),
                Objects.requireNonNullElse(jitter, 0.0));
    }

    private Network wan(RoundTrips means, List<String> candidates) throws IOException {
        if (jitterMatrix == null) {
            return Network.of(means, Objects.requireNonNullElse(jitter, 0.0));
        }
        RoundTrips inUse = means.select(Stream.of(candidates, clientShares().keySet())
                .flatMap(Collection::stream)
                .map(site -> means.sites().get(means.indexOf(site)))
                .distinct()
                .toList());
        try {
            return new Network(inUse, LatencyTable.readJitter(jitterMatrix));
        } catch (IllegalArgumentException wrong) {
            throw new IOException(jitterMatrix + " must hold every site of the plan: " + wrong.getMessage(), wrong);
        }
    }

    private Map<String, Double> clientShares() {
        Map<String, Double> shares = new LinkedHashMap<>();
        for (String client : clients) {
            int equals = client.lastIndexOf('=');
            String site = equals < 0 ? client : client.substring(0, equals);
            String share = equals < 0 ? "1" : client.substring(equals + 1).strip();
            refuse(
                    !share.matches("-?\\d*\\.?\\d+ ?%?"),
                    "--clients takes SITE=SHARE, such as dublin=60, not '" + client + "'");
            refuse(
                    shares.put(site, Double.valueOf(share.replace("%", ""))) != null,
                    "--clients repeats '" + site + "'");
        }
        return shares;
    }

    private static void refuse(boolean wrong, String cause) {
        if (wrong) {
            throw new IllegalArgumentException(cause);
        }
    }
}
