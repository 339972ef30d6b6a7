package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.mencius.Message.Tell;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Gathers the outcomes of the slots beyond the prefix, and reports them to the host. No-ops arrive as ranges of one
 * owner's slots. They are reported as runs of neighbouring slots, once every owner's part of a run is known.
 */
final class Learner {
    private final Host<Message> host;
    private final SlotOwners owners;

    /** The slots known to be no-ops. Only the ranges matter, so every ballot is zero. */
    private final BallotRanges noOps;

    private final NavigableMap<Long, Value> commands = new TreeMap<>();

    /** Slots that ended as their owner's command, which has not arrived. */
    private final TreeSet<Long> missing = new TreeSet<>();

    /** The first slot whose outcome the host has not been told. */
    private long frontier;

    /** The last slot that anybody waits for. No-ops beyond it are of no use yet, and are held back. */
    private long horizon;

    /** The first slot about which the host has been told nothing, not even its owner's command. */
    private long lookahead;

    Learner(Host<Message> host, SlotOwners owners) {
        this.host = host;
        this.owners = owners;
        noOps = new BallotRanges(owners.stride());
        frontier = host.prefix() + 1;
        horizon = host.slots().isEmpty() ? host.prefix() : host.slots().lastKey();
    }

    long frontier() {
        return frontier;
    }

    long horizon() {
        return horizon;
    }

    boolean isWaiting() {
        return frontier <= horizon;
    }

    /** The open slot that alone keeps the prefix from moving towards a chosen command, or 0. */
    long blockingSlot() {
        return frontier == host.prefix() + 1 && commands.higherKey(frontier) != null ? frontier : 0;
    }

    void await(long slot) {
        horizon = Math.max(horizon, slot);
    }

    void noOp(Range range) {
        if (range.to() > frontier) noOps.put(range, Ballot.ZERO);
    }

    /** Takes in an owner's command, which the news of its being chosen may have overtaken. */
    void suggested(long slot, Value value) {
        await(slot);
        if (!missing.isEmpty() && missing.contains(slot)) chosen(slot, value);
    }

    void chosen(long slot) {
        if (slot < frontier || commands.containsKey(slot)) return;
        SlotState vote = host.slots().get(slot);
        if (vote != null) {
            chosen(slot, vote.values().get(0));
        } else {
            host.count("mencius.chosen_value_missing");
            await(slot);
            missing.add(slot);
        }
    }

    void chosen(long slot, Value value) {
        if (slot < frontier) return;
        Value known = commands.putIfAbsent(slot, value);
        if (known != null) {
            if (!known.equals(value)) throw new InvariantViolation("two decisions in one slot", slot, known, value);
            return;
        }
        if (noOps.at(slot) != null) throw new InvariantViolation("a command was chosen in a no-op's slot", slot, value);
        await(slot);
        missing.remove(slot);
        host.decided(slot, value);
    }

    /** Reports the no-ops that have become contiguous. */
    void advance() {
        while (isWaiting()) {
            if (commands.containsKey(frontier)) {
                frontier++;
                continue;
            }
            long end = endOfNoOps(frontier);
            if (end == frontier) return;
            host.decidedEmpty(frontier, end - 1);
            frontier = end;
        }
    }

    /**
     * For out-of-order commit: goes on past open slots whose command is known, while something is known of every slot.
     *
     * @param reservedBelow from here on, this member could yet crash and suggest something else in its own slots
     */
    void lookAhead(long reservedBelow) {
        lookahead = Math.max(lookahead, frontier);
        while (lookahead <= horizon) {
            long end = endOfNoOps(lookahead);
            boolean fixed = lookahead < reservedBelow || owners.ownerOf(lookahead) != host.self();
            SlotState vote = fixed ? host.slots().get(lookahead) : null;
            if (end > lookahead) host.decidedEmpty(lookahead, end - 1);
            else if (vote != null) host.candidate(lookahead, vote.values().get(0));
            else if (!commands.containsKey(lookahead)) return;
            lookahead = Math.max(end, lookahead + 1);
        }
    }

    /** The first slot from this one on that is not known to be a no-op, or lies beyond the horizon. */
    private long endOfNoOps(long from) {
        long end = horizon + 1;
        for (long slot = from; slot < Math.min(end, from + owners.stride()); slot++) {
            BallotRange run = noOps.at(slot);
            end = Math.min(end, run == null ? slot : run.range().to());
        }
        return end;
    }

    /** The first of an owner's slots whose outcome is not known here. */
    long firstUnsettled(long owner) {
        long slot = owners.slotFrom(owner, frontier);
        while (true) {
            BallotRange run = noOps.at(slot);
            if (run != null) slot = run.range().to();
            else if (commands.containsKey(slot)) slot += owners.stride();
            else return slot;
        }
    }

    void learned(long prefix) {
        frontier = Math.max(frontier, prefix + 1);
        await(prefix);
        noOps.dropThrough(prefix);
        while (!commands.isEmpty() && commands.firstKey() <= prefix) commands.pollFirstEntry();
        while (!missing.isEmpty() && missing.first() <= prefix) missing.pollFirst();
    }

    /**
     * What a voter that is stuck at this slot may lack. Every voter asks every other at each retry, so commands go only
     * where they end the wait, and a whole page of them only once. Otherwise the answers would swamp a slow link.
     */
    Tell tell(long from, boolean askedBefore) {
        boolean helps = from > host.prefix() && (commands.containsKey(from) || noOps.at(from) != null);
        long lastSlot = !helps ? from - 1 : askedBefore ? from : Long.MAX_VALUE;
        List<Command> known = new ArrayList<>();
        long bytes = 0;
        for (Map.Entry<Long, Value> command : commands.tailMap(from, true).entrySet()) {
            if (command.getKey() > lastSlot || bytes >= host.tuning().pageBytes()) break;
            known.add(new Command(command.getKey(), command.getValue()));
            bytes += command.getValue().sizeBytes();
        }
        return new Tell(
                host.prefix(), noOps.all().stream().map(BallotRange::range).toList(), known);
    }
}
