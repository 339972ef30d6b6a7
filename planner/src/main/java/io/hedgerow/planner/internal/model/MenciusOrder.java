package io.hedgerow.planner.internal.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How long Mencius takes to commit in slot order. A suggestion waits for its own quorum, and until each earlier slot is
 * known to be chosen or skipped. No closed form gives the mean, so this replays Poisson suggestions from a fixed seed,
 * with skips sent at once and one-way delays of half a round trip.
 */
public final class MenciusOrder {
    /** More suggestions than this within one commit hardly move the mean, so higher rates are scaled down to it. */
    private static final double MAX_CONCURRENT = 512;

    private static final int MEASURED = 12_000;
    private static final int MARGIN = 2 * (int) MAX_CONCURRENT;
    private static final long SEED = 1;

    private final List<Owner> owners;

    private final int count;

    /**
     * A replica, which owns every n-th slot.
     *
     * @param rate its suggestions, which are batches and not commands
     * @param quorumDelay from its suggestion until it knows that to be chosen
     * @param roundTrips to every owner, by index
     */
    public record Owner(double rate, double quorumDelay, double[] roundTrips) {}

    private record Suggestion(int owner, double time, long slot) {}

    /** Deals the slots to the owners in this order. */
    public MenciusOrder(List<Owner> owners) {
        this.owners = List.copyOf(owners);

        count = owners.size();
    }

    /** The longest that a commit takes here: a peer may suggest in an earlier slot just before it hears. */
    public double upperBound(int owner) {
        return IntStream.range(0, count)
                .mapToDouble(peer -> 2 * oneWay(owner, peer) + owners.get(peer).quorumDelay())
                .max()
                .orElseThrow();
    }

    /** The mean, over suggestions, of the time until it and all earlier slots are known to its owner. */
    public double meanCommitDelay() {
        List<Suggestion> byTime = suggest();
        double from = byTime.get(MARGIN).time();
        double until = byTime.get(MARGIN + MEASURED).time();
        List<Suggestion> bySlot = byTime.stream()
                .sorted(Comparator.comparingLong(Suggestion::slot))
                .toList();
        double[] committed = new double[bySlot.size()];
        for (int peer = 0; peer < count; peer++) {
            awaitSlotsOf(peer, bySlot, committed);
        }
        return IntStream.range(0, committed.length)
                .filter(i -> bySlot.get(i).time() >= from && bySlot.get(i).time() < until)
                .mapToDouble(i -> committed[i] - bySlot.get(i).time())
                .average()
                .orElseThrow();
    }

    /** Each owner suggests in its first slot above all that it has used or heard of. */
    private List<Suggestion> suggest() {
        double totalRate = owners.stream().mapToDouble(Owner::rate).sum();
        Ranges.require("the rate of suggestions", totalRate, Double.MIN_NORMAL, Double.MAX_VALUE);
        double longest =
                IntStream.range(0, count).mapToDouble(this::upperBound).max().orElseThrow();
        double meanGap = Math.max(1 / totalRate, longest / MAX_CONCURRENT);
        List<List<Suggestion>> sent =
                Stream.<List<Suggestion>>generate(ArrayList::new).limit(count).toList();
        int[][] heard = new int[count][count];
        List<Suggestion> all = new ArrayList<>();
        RandomGenerator random = new SplittableRandom(SEED);
        double now = 0;
        while (all.size() < MEASURED + 2 * MARGIN) {
            now += meanGap * random.nextExponential();
            int owner = pick(random.nextDouble(totalRate));
            long highest = -1;
            for (int peer = 0; peer < count; peer++) {
                List<Suggestion> theirs = sent.get(peer);
                int seen = heard[owner][peer];
                while (seen < theirs.size() && theirs.get(seen).time() + oneWay(peer, owner) <= now) {
                    seen++;
                }
                heard[owner][peer] = seen;
                highest =
                        Math.max(highest, seen == 0 ? -1 : theirs.get(seen - 1).slot());
            }
            Suggestion next = new Suggestion(owner, now, highest + 1 + Math.floorMod(owner - highest - 1, count));
            sent.get(owner).add(next);
            all.add(next);
        }
        return all;
    }

    private int pick(double point) {
        int owner = 0;
        for (double below = owners.get(0).rate(); below <= point && owner < count - 1; ) {
            below += owners.get(++owner).rate();
        }
        return owner;
    }

    /** Delays each suggestion's commit until its owner knows this peer's slots up to it. */
    private void awaitSlotsOf(int peer, List<Suggestion> bySlot, double[] committed) {
        double[] hearsOfThisOrLater = new double[bySlot.size()];
        double earliest = Double.POSITIVE_INFINITY;
        for (int i = bySlot.size() - 1; i >= 0; i--) {
            earliest = Math.min(
                    earliest, bySlot.get(i).time() + oneWay(bySlot.get(i).owner(), peer));
            hearsOfThisOrLater[i] = earliest;
        }
        double chosen = 0;
        int firstFromPeersSlot = 0;
        for (int i = 0; i < bySlot.size(); i++) {
            Suggestion suggestion = bySlot.get(i);
            if (suggestion.owner() == peer) {
                chosen = suggestion.time() + owners.get(peer).quorumDelay();
            }
            long peersSlot = suggestion.slot() - Math.floorMod(suggestion.slot() - peer, count);
            while (bySlot.get(firstFromPeersSlot).slot() < peersSlot) {
                firstFromPeersSlot++;
            }
            boolean skipped = bySlot.get(firstFromPeersSlot).slot() != peersSlot;
            double settled = skipped ? Math.max(chosen, hearsOfThisOrLater[firstFromPeersSlot]) : chosen;
            committed[i] = Math.max(committed[i], settled + oneWay(peer, suggestion.owner()));
        }
    }

    private double oneWay(int from, int to) {
        return from == to ? 0 : owners.get(from).roundTrips()[to] / 2;
    }
}
