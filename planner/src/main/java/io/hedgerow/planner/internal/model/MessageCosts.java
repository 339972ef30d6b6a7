package io.hedgerow.planner.internal.model;

/**
 * What one message costs a node, whose processor and network card count as a single queue.
 *
 * @param in processor time to take one in
 * @param out processor time to serialise one, however many peers it goes to
 * @param transmission its size over the bandwidth
 */
public record MessageCosts(double in, double out, double transmission) {
    /** Checksumming, logging, applying and snapshotting a byte cost about as much as sending it this many times. */
    public static final int COPIES_TO_KEEP = 4;

    /**
     * The leader's service time: a request and a reply, and for each round a broadcast and everybody's votes.
     *
     * @param rounds the mean number of quorum rounds that a decision takes
     */
    public double leading(int nodes, double rounds) {
        double oneRound = out + (nodes - 1) * (in + 2 * transmission);
        return exchange() + rounds * oneRound;
    }

    public double following(double rounds) {
        return rounds * exchange();
    }

    private double exchange() {
        return in + out + 2 * transmission;
    }
}
