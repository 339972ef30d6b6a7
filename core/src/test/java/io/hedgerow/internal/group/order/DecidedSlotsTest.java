package io.hedgerow.internal.group.order;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.util.List;
import org.junit.jupiter.api.Test;

class DecidedSlotsTest {
    private static final Value X = new Value(new byte[] {1}, List.of());
    private static final Value Y = new Value(new byte[] {2}, List.of());

    private final DecidedSlots slots = new DecidedSlots();

    @Test
    void aDecisionWaitsForTheSlotsBeforeItAndTakesTheEmptyOnesAlong() {
        slots.add(in(6, X));
        slots.add(empty(3, 5));
        assertThat(slots.next(0)).isNull();

        slots.add(empty(1, 4));
        assertThat(slots.next(0)).isEqualTo(new Decision(0, 6, X));
    }

    @Test
    void aRepeatedDecisionIsHeldOnceAndGoesWhenThePrefixPassesIt() {
        slots.add(in(2, X));
        slots.add(in(2, X));
        assertThat(slots.sizeBytes()).isEqualTo(X.sizeBytes());

        slots.learned(new Decision(0, 2, X));
        assertThat(slots.sizeBytes()).isZero();
    }

    @Test
    void aCoreMayNotContradictItself() {
        slots.add(in(2, X));
        assertThatThrownBy(() -> slots.add(in(2, Y))).isInstanceOf(InvariantViolation.class);
        assertThatThrownBy(() -> slots.add(empty(1, 3))).isInstanceOf(InvariantViolation.class);
    }

    @Test
    void thePrefixMayNotContradictTheCore() {
        slots.add(in(1, X));
        assertThatThrownBy(() -> slots.learned(in(1, Y))).isInstanceOf(InvariantViolation.class);
    }

    @Test
    void aSlotEndsAsItsCandidateOrEmpty() {
        slots.addCandidate(1, X);
        assertThatThrownBy(() -> slots.learned(in(1, Y))).isInstanceOf(InvariantViolation.class);

        slots.learned(empty(1, 1));
        assertThat(slots.candidateAt(1)).isNull();
    }

    private static Decision in(long slot, Value value) {
        return new Decision(slot - 1, slot, value);
    }

    private static Decision empty(long first, long last) {
        return new Decision(first - 1, last, Value.EMPTY);
    }
}
