package io.hedgerow.cli.plan;

import io.hedgerow.planner.Deployment;
import io.hedgerow.planner.Network;
import io.hedgerow.planner.RoundTrips;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code plan} that say where replicas and clients are. */
final class PlanSites {
    private static final int LAN_REPLICAS = 3;
    private static final double LAN_ROUND_TRIP_MS = 0.4;

    @Option(names = "--rtt", paramLabel = "FILE", description = "A CSV matrix of round trips between sites, in ms.")
    private @Nullable Path matrix;

    @Option(
            names = "--sites",
            paramLabel = "SITE",
            split = ",",
            description = "The sites that each get a replica. Default: all of the matrix's.")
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
            description = "The LAN's round trip. Default: " + LAN_ROUND_TRIP_MS + ".")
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

    Deployment deployment() throws IOException {
        Network network = matrix == null ? lan() : wan(matrix);
        List<String> candidates = sites.isEmpty() ? network.means().sites() : sites;
        Map<String, Double> shares = clients.isEmpty() ? Deployment.evenly(candidates) : clientShares();
        return choose == null
                ? Deployment.of(network, candidates, shares)
                : Deployment.best(network, candidates, choose, shares);
    }

    private Network lan() {
        refuse(!lan, "give --rtt FILE for a matrix of round trips, or --lan");
        refuse(
                !sites.isEmpty() || choose != null || jitterMatrix != null,
                "--sites, --choose and --jitter-matrix go with --rtt, not --lan");
        return Network.lan(
                Objects.requireNonNullElse(replicas, LAN_REPLICAS),
                Objects.requireNonNullElse(lanRoundTrip, LAN_ROUND_TRIP_MS),
                Objects.requireNonNullElse(jitter, 0.0));
    }

    private Network wan(Path file) throws IOException {
        refuse(lan, "give --rtt or --lan, not both");
        refuse(
                replicas != null || lanRoundTrip != null,
                "--replicas and --lan-rtt go with --lan; with --rtt, use --sites or --choose");
        refuse(jitter != null && jitterMatrix != null, "give --jitter or --jitter-matrix, not both");
        RoundTrips means = RoundTrips.read(file);
        if (jitterMatrix == null) {
            return Network.of(means, Objects.requireNonNullElse(jitter, 0.0));
        }
        try {
            return new Network(means, RoundTrips.read(jitterMatrix));
        } catch (IllegalArgumentException wrong) {
            throw new IOException(jitterMatrix + " must hold every site of " + file + ": " + wrong.getMessage(), wrong);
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
