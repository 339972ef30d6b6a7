package io.hedgerow.planner;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;

/** Tries every set of sites of one size, on mean round trips alone. */
final class SiteSearch {
    /** Judging a set takes about the square of its size in steps. */
    private static final long MAX_STEPS = 400_000_000;

    private static final int NONE = -1;

    private final RoundTrips trips;
    private final Quorums quorums;
    private final double[] clientTrips;
    private final int[] chosen;
    private final double[] votes;
    private int[] best = {};
    private double bestDelay = Double.POSITIVE_INFINITY;
    private double bestAfterLoss = Double.POSITIVE_INFINITY;

    SiteSearch(RoundTrips trips, double[] clientShares, Quorums quorums) {
        this.trips = trips;
        this.quorums = quorums;
        clientTrips = new double[trips.size()];
        Arrays.setAll(
                clientTrips,
                leader -> IntStream.range(0, trips.size())
                        .filter(site -> clientShares[site] > 0)
                        .mapToDouble(site -> trips.measured(site, leader)
                                ? clientShares[site] * trips.millis(site, leader)
                                : Double.POSITIVE_INFINITY)
                        .sum());
        chosen = new int[quorums.voters()];
        votes = new double[quorums.voters()];
    }

    int[] bestOf(int[] candidates) {
        BigInteger sets = BigInteger.ONE;
        for (int i = 0; i < chosen.length; i++) {
            sets = sets.multiply(BigInteger.valueOf(candidates.length - i)).divide(BigInteger.valueOf(i + 1L));
        }
        long limit = MAX_STEPS / ((long) chosen.length * chosen.length);
        if (sets.compareTo(BigInteger.valueOf(limit)) > 0) {
            throw new IllegalArgumentException(String.format(
                    Locale.ROOT,
                    "choosing %d of %d sites means trying %,d sets, and the limit for that many replicas is %,d;"
                            + " give fewer candidates",
                    chosen.length,
                    candidates.length,
                    sets,
                    limit));
        }
        extend(candidates, 0, 0);
        if (best.length == 0) {
            throw new IllegalArgumentException("no " + chosen.length + " of the candidates have measured round trips"
                    + " to each other and to every site with clients");
        }
        return best;
    }

    private void extend(int[] candidates, int from, int filled) {
        if (filled == chosen.length) {
            judge();
            return;
        }
        for (int next = from; next <= candidates.length - (chosen.length - filled); next++) {
            chosen[filled] = candidates[next];
            if (isMeasured(filled)) extend(candidates, next + 1, filled + 1);
        }
    }

    private boolean isMeasured(int newest) {
        for (int earlier = 0; earlier < newest; earlier++) {
            if (!trips.measured(chosen[earlier], chosen[newest])) return false;
        }
        return Double.isFinite(clientTrips[chosen[newest]]);
    }

    /** Ties are the rule, since the replicas outside the leader's quorum add no delay wherever they are. */
    private void judge() {
        double delay = delayWithout(NONE);
        if (delay > bestDelay) {
            return;
        }
        double toBeat = delay < bestDelay ? Double.POSITIVE_INFINITY : bestAfterLoss;
        double afterLoss = delay;
        for (int lost = 0; lost < chosen.length && afterLoss < toBeat; lost++) {
            afterLoss = Math.max(afterLoss, delayWithout(chosen[lost]));
        }
        if (delay < bestDelay || afterLoss < bestAfterLoss) {
            best = chosen.clone();
            bestDelay = delay;
            bestAfterLoss = afterLoss;
        }
    }

    private double delayWithout(int lost) {
        double shortest = Double.POSITIVE_INFINITY;
        for (int leader : chosen) {
            if (leader != lost && clientTrips[leader] < shortest) {
                for (int i = 0; i < chosen.length; i++) {
                    double trip = chosen[i] == leader ? 0 : trips.millis(leader, chosen[i]);
                    votes[i] = chosen[i] == lost ? Double.POSITIVE_INFINITY : trip;
                }
                Arrays.sort(votes);
                shortest = Math.min(shortest, clientTrips[leader] + votes[quorums.commit() - 1]);
            }
        }
        return shortest;
    }
}
