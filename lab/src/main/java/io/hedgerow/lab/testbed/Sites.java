package io.hedgerow.lab.testbed;

import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.planner.RoundTrips;
import java.util.List;

/** The built-in networks. */
public final class Sites {
    public static final double LAN_MILLIS = 0.5;

    private static final List<String> REGIONS = List.of("Tokyo", "Mumbai", "Singapore", "Ireland", "São Paulo");
    private static final double[][] REGION_MILLIS = {
        {0, 130, 70, 200, 260},
        {130, 0, 60, 120, 300},
        {70, 60, 0, 170, 320},
        {200, 120, 170, 0, 180},
        {260, 300, 320, 180, 0}
    };

    private Sites() {}

    /** Round, illustrative figures with a mean near 180 ms. They are no measurement of any provider. */
    public static RoundTrips fiveRegions() {
        return RoundTrips.of(REGIONS, (from, to) -> REGION_MILLIS[from][to]);
    }

    public static RoundTrips lan(int members) {
        return evenlyApart(members, LAN_MILLIS);
    }

    public static RoundTrips evenlyApart(int members, double millis) {
        return RoundTrips.of(LocalCluster.names(members), (from, to) -> from == to ? 0 : millis);
    }

    /** Replaces the first site by this many members on a LAN there. */
    static RoundTrips withLanAtFirst(RoundTrips sites, int members) {
        return RoundTrips.of(LocalCluster.names(sites.size() + members - 1), (from, to) -> {
            if (from == to) return 0;
            int fromSite = Math.max(0, from - members + 1);
            int toSite = Math.max(0, to - members + 1);
            return fromSite == toSite ? LAN_MILLIS : sites.millis(fromSite, toSite);
        });
    }

    /** The mean round trip between different sites. */
    public static double meanMillis(RoundTrips sites) {
        double sum = 0;
        for (int from = 0; from < sites.size(); from++) {
            for (int to = 0; to < sites.size(); to++) sum += from == to ? 0 : sites.millis(from, to);
        }
        return sum / (sites.size() * (sites.size() - 1));
    }

    static long oneWayNanos(RoundTrips sites, int from, int to) {
        return Math.round(sites.millis(from, to) * 1e6 / 2);
    }
}
