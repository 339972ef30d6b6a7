package io.hedgerow.sim.internal.check;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.api.Result;
import io.hedgerow.api.StateMachine;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Checks a group of {@link Registers}. Its replicas may apply commands in different orders, so there is no one order to
 * hold them against. Instead each command must see the same on all of them, and each query a state that a position names.
 */
public final class CommutingHistory {
    private final Consumer<Violation> report;

    /** For each command, the numbers of all that the same run of the same node submitted. */
    private final List<BitSet> origins = new ArrayList<>();

    /** For each command, those that had completed when it was submitted. A fresh read that sees it must see them. */
    private final List<BitSet> completedBefore = new ArrayList<>();

    private final Map<Node, BitSet> submittedBy = new HashMap<>();
    private final Map<Integer, Long> seenBy = new HashMap<>();
    private final Map<Long, byte[]> stateAt = new HashMap<>();
    private final BitSet completed = new BitSet();

    public CommutingHistory(Consumer<Violation> report) {
        this.report = report;
    }

    public StateMachine newMachine(SimulatedMember member) {
        return new Registers(member.name(), this);
    }

    /** Submits a new command for one of the {@linkplain Registers#COUNT targets}. */
    public CompletableFuture<Result> submit(SimulatedMember member, Group group, int target) {
        int number = origins.size();
        BitSet origin = submittedBy.computeIfAbsent(member.node(), node -> new BitSet());
        origin.set(number);
        origins.add(origin);
        completedBefore.add((BitSet) completed.clone());
        return group.submit(Registers.command(number, target)).thenApply(result -> {
            completed.set(number);
            if (!Objects.equals(
                    seenBy.get(number), ByteBuffer.wrap(result.reply()).getLong())) {
                broken(Promise.AGREEMENT, "#" + number + " gets a reply that is not its own");
            }
            return result;
        });
    }

    public CompletableFuture<Result> query(SimulatedMember member, Group group, Consistency consistency) {
        boolean linearizable = consistency == Consistency.LINEARIZABLE;
        BitSet missed = linearizable ? (BitSet) completed.clone() : new BitSet();
        return group.query(new byte[0], consistency).thenApply(result -> {
            BitSet applied = Registers.State.of(result.reply()).applied();
            byte[] first = stateAt.computeIfAbsent(result.position(), position -> result.reply());
            if (applied.cardinality() != result.position() || !Arrays.equals(first, result.reply())) {
                broken(Promise.FRESH_READS, member + " reads a state that is not the one at " + result.position());
            }
            if (linearizable && !applied.isEmpty()) missed.or(completedBefore.get(applied.length() - 1));
            missed.andNot(applied);
            if (!missed.isEmpty()) broken(Promise.FRESH_READS, member + " misses the completed " + missed);
            if (linearizable) completed.or(applied);
            return result;
        });
    }

    void applied(String member, int number, BitSet before, long seen) {
        String what = member + " applies #" + number;
        if (before.get(number)) broken(Promise.EXACTLY_ONCE, what + " again");
        if (origins.get(number).get(number + 1, origins.size()).intersects(before.get(number + 1, origins.size()))) {
            broken(Promise.ORIGIN_ORDER, what + " after a later command of its origin");
        }
        if (seenBy.computeIfAbsent(number, key -> seen) != seen) {
            broken(Promise.AGREEMENT, what + ", and it sees otherwise than it did before");
        }
    }

    private void broken(Promise promise, String what) {
        report.accept(new Violation(promise, "out of order, " + what));
    }
}
