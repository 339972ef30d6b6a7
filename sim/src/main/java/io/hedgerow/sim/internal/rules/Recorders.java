package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.ValueId;
import io.hedgerow.internal.wire.Decoder;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Every register that QuePaxa's recorders have ever synced: for each slot, recorder and step, the last. */
final class Recorders {
    static final long FIRST_STEP = 4;
    static final long TOP = Long.MAX_VALUE;

    /** A value with its priority. */
    record Proposal(long priority, ValueId value) {
        /** An absent proposal is below all. */
        static final Comparator<@Nullable Proposal> ORDER = Comparator.nullsFirst(
                Comparator.comparingLong(Proposal::priority).thenComparing(Proposal::value));

        static boolean isAbove(@Nullable Proposal one, @Nullable Proposal other) {
            return ORDER.compare(one, other) > 0;
        }
    }

    /** The first and the greatest proposal of a step, and the greatest of the step before. */
    record Register(
            long step,
            Proposal first,
            Proposal best,
            @Nullable Proposal previous) {
        static Register of(SlotState stored) {
            Decoder in = new Decoder(stored.state());
            long step = in.varint();
            boolean hasPrevious = in.bool();
            return new Register(step, read(in, stored), read(in, stored), hasPrevious ? read(in, stored) : null);
        }

        private static Proposal read(Decoder in, SlotState stored) {
            return new Proposal(in.i64(), in.choice(stored.values()).id());
        }

        boolean mayFollow(Register before) {
            if (step < before.step) return false;
            if (step > before.step) return Objects.equals(previous, step == before.step + 1 ? before.best : null);
            return first.equals(before.first)
                    && Objects.equals(previous, before.previous)
                    && !Proposal.isAbove(before.best, best);
        }
    }

    private final Quorums quorums;
    private final Map<Long, NavigableMap<Long, Map<Long, Register>>> bySlotAndStep = new HashMap<>();

    Recorders(Quorums quorums) {
        this.quorums = quorums;
    }

    void synced(long recorder, long slot, Register register) {
        bySlotAndStep
                .computeIfAbsent(slot, any -> new TreeMap<>())
                .computeIfAbsent(register.step, any -> new HashMap<>())
                .put(recorder, register);
    }

    /** The registers of one step, by recorder. */
    Map<Long, Register> at(long slot, long step) {
        return steps(slot).getOrDefault(step, Map.of());
    }

    /** Whether one recorder shows a wanted proposal in this part of its register, and a majority none greater. */
    boolean isGreatestOfMajority(
            long slot, long step, Function<Register, @Nullable Proposal> part, Predicate<Proposal> wanted) {
        Map<Long, Register> registers = at(slot, step);
        for (Register register : registers.values()) {
            Proposal shown = part.apply(register);
            if (shown != null
                    && wanted.test(shown)
                    && isMajority(slot, step, other -> !Proposal.isAbove(part.apply(other), shown))) {
                return true;
            }
        }
        return false;
    }

    /** Whether enough registers pass the test to leave a step. The first step may hide a commit quorum's decision. */
    boolean isMajority(long slot, long step, Predicate<Register> test) {
        LongPredicate passes = passing(slot, step, test);
        return step == FIRST_STEP ? quorums.recover(passes) : quorums.isQuorum(passes);
    }

    private LongPredicate passing(long slot, long step, Predicate<Register> test) {
        Map<Long, Register> registers = at(slot, step);
        return voter -> {
            Register register = registers.get(voter);
            return register != null && test.test(register);
        };
    }

    /** Whether a commit quorum holds the leader's proposal as its first, or a majority none greater from phase 1 of some round. */
    boolean isDecided(long slot, ValueId value) {
        Proposal leaders = new Proposal(TOP, value);
        if (quorums.commit(passing(slot, FIRST_STEP, register -> register.first.equals(leaders)))) return true;
        for (long step : steps(slot).keySet()) {
            if (step % 4 == 2
                    && isGreatestOfMajority(slot, step, Register::previous, best -> best.value.equals(value))) {
                return true;
            }
        }
        return false;
    }

    private NavigableMap<Long, Map<Long, Register>> steps(long slot) {
        return bySlotAndStep.getOrDefault(slot, Collections.emptyNavigableMap());
    }
}
