package io.hedgerow.planner.internal.model;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** How long a leader waits for a quorum: an order statistic of its round trips to its followers, by Monte Carlo. */
public final class QuorumDelay {
    public static final int DEFAULT_DRAWS = 100_000;
    private static final long SEED = 1;

    private final double mean;
    private final double[] meanWithout;

    private QuorumDelay(double mean, double[] meanWithout) {
        this.mean = mean;
        this.meanWithout = meanWithout;
    }

    public static int majority(int nodes) {
        return nodes / 2 + 1;
    }

    /** With every round trip alike, as on a LAN. */
    public static QuorumDelay uniform(int nodes, RoundTrip roundTrip) {
        return of(Collections.nCopies(nodes - 1, roundTrip), majority(nodes), DEFAULT_DRAWS);
    }

    /**
     * The same input always gives the same result.
     *
     * @param quorum the votes needed, the leader's own included
     */
    public static QuorumDelay of(List<RoundTrip> followers, int quorum, int draws) {
        int count = followers.size();
        Ranges.require("the quorum", quorum, 1, count + 1);
        Ranges.require("the number of draws", draws, 1, Double.MAX_VALUE);
        int needed = followers.stream().allMatch(trip -> trip.deviation() == 0) ? 1 : draws;
        RandomGenerator random = new SplittableRandom(SEED);
        double[] drawn = new double[count];
        double[] votes = new double[count + 2];
        double[] without = new double[count];
        double mean = 0;
        for (int draw = 0; draw < needed; draw++) {
            Arrays.setAll(drawn, follower -> followers.get(follower).draw(random));
            // The leader's vote comes first, at once; the one after the last follower's never comes.
            System.arraycopy(drawn, 0, votes, 1, count);
            votes[count + 1] = Double.POSITIVE_INFINITY;
            Arrays.sort(votes, 1, count + 1);
            double deciding = votes[quorum - 1];
            mean += deciding / needed;
            for (int follower = 0; follower < count; follower++) {
                without[follower] += (quorum > 1 && drawn[follower] <= deciding ? votes[quorum] : deciding) / needed;
            }
        }
        return new QuorumDelay(mean, without);
    }

    public double mean() {
        return mean;
    }

    /** The mean while one follower is silent; infinite if the rest make no quorum. */
    public double meanWithout(int follower) {
        return meanWithout[follower];
    }
}
