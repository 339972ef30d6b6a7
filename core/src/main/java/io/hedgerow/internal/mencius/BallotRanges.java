package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Ballot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A ballot for some of the slots, at a cost that depends on the number of ranges and not on their length. Each owner's
 * ranges are disjoint, and neighbours with the same ballot are joined.
 */
final class BallotRanges {
    /** For each owner, its ranges by their first slot. */
    private final List<NavigableMap<Long, BallotRange>> lanes = new ArrayList<>();

    BallotRanges(int owners) {
        while (lanes.size() < owners) lanes.add(new TreeMap<>());
    }

    @Nullable
    BallotRange at(long slot) {
        Map.Entry<Long, BallotRange> below = lane(slot).floorEntry(slot);
        return below != null && below.getValue().range().contains(slot) ? below.getValue() : null;
    }

    /** The ranges that share a slot with this one, whole and in order. */
    List<BallotRange> overlapping(Range range) {
        if (range.isEmpty()) return List.of();
        BallotRange first = at(range.from());
        long from = first == null ? range.from() : first.range().from();
        return List.copyOf(lane(from).subMap(from, range.to()).values());
    }

    /** Gives every slot of the range this ballot, and leaves all others as they were. */
    void put(Range range, Ballot ballot) {
        if (range.isEmpty()) return;
        NavigableMap<Long, BallotRange> lane = lane(range.from());
        long from = range.from();
        long to = range.to();
        Map.Entry<Long, BallotRange> touching = lane.floorEntry(range.to());
        while (touching != null && touching.getValue().range().to() >= range.from()) {
            Range old = touching.getValue().range();
            Ballot oldBallot = touching.getValue().ballot();
            lane.remove(old.from());
            if (oldBallot.equals(ballot)) {
                from = Math.min(from, old.from());
                to = Math.max(to, old.to());
            } else {
                insert(new Range(old.from(), Math.max(old.from(), range.from())), oldBallot);
                insert(new Range(Math.min(old.to(), range.to()), old.to()), oldBallot);
            }
            touching = lane.lowerEntry(old.from());
        }
        insert(new Range(from, to), ballot);
    }

    /** Forgets the ranges that have no slot after this one. */
    void dropThrough(long slot) {
        for (NavigableMap<Long, BallotRange> lane : lanes) {
            while (!lane.isEmpty() && lane.firstEntry().getValue().range().to() - lanes.size() <= slot) {
                lane.pollFirstEntry();
            }
        }
    }

    List<BallotRange> all() {
        List<BallotRange> spans = new ArrayList<>();
        for (NavigableMap<Long, BallotRange> lane : lanes) spans.addAll(lane.values());
        return spans;
    }

    private void insert(Range range, Ballot ballot) {
        if (!range.isEmpty()) lane(range.from()).put(range.from(), new BallotRange(range, ballot));
    }

    private NavigableMap<Long, BallotRange> lane(long slot) {
        return lanes.get(Math.floorMod(slot, lanes.size()));
    }
}
