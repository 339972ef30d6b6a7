package io.hedgerow.sim.internal.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.sim.internal.check.Violation.Promise;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each checker is shown a history that breaks its promise. */
class HistoryTest {
    private final List<Promise> broken = new ArrayList<>();
    private final History history = new History("g", violation -> broken.add(violation.promise()));
    private final History.Origin origin = new History.Origin("a");
    private final History.Command first = history.submitted(origin, 8);
    private final History.Command second = history.submitted(origin, 8);

    private void apply(String member, long position, History.Command command) {
        history.applied(member, position, history.digestAt(position - 1), ByteBuffer.wrap(command.bytes));
    }

    private void applyAndAcknowledgeFirst() {
        apply("a", 1, first);
        history.acknowledged(first, 1, history.digestAt(1));
    }

    @Test
    void replicasMayRepeatWhatOthersDid() {
        applyAndAcknowledgeFirst();
        apply("b", 1, first);
        apply("b", 2, second);
        history.read("c", history.completedPosition(), true, 1, history.digestAt(1));
        assertThat(broken).isEmpty();
    }

    @Test
    void aPositionIsPassedOverOnlyWhereThatIsExpected() {
        apply("a", 2, first);
        assertThat(broken).contains(Promise.AGREEMENT);

        broken.clear();
        history.expectGaps();
        apply("a", 2, first);
        history.read("b", 0, true, 3, history.digestAt(2));
        assertThat(broken).isEmpty();
    }

    @Test
    void aCommandWhereAnotherReplicaSawNone() {
        history.expectGaps();
        apply("a", 2, first);
        apply("b", 1, second);
        assertThat(broken).containsExactly(Promise.AGREEMENT);
    }

    @Test
    void aRestoredClusterThatLacksWhatItsBackupClaimed() {
        applyAndAcknowledgeFirst();
        History restored = new History("g", violation -> broken.add(violation.promise()));
        restored.inherit(history, 1);
        restored.read("a", restored.completedPosition(), true, 1, history.digestAt(1));
        assertThat(broken).isEmpty();

        restored.read("a", restored.completedPosition(), true, 1, 0);
        assertThat(broken).containsExactly(Promise.FRESH_READS);
    }

    @Test
    void twoCommandsAtOnePosition() {
        apply("a", 1, first);
        apply("b", 1, second);
        assertThat(broken).containsExactly(Promise.AGREEMENT);
    }

    @Test
    void aReplicaWithAnotherState() {
        apply("a", 1, first);
        history.applied("b", 2, 0, ByteBuffer.wrap(second.bytes));
        history.restored("c", 1, 0);
        assertThat(broken).containsExactly(Promise.AGREEMENT, Promise.AGREEMENT);
    }

    @Test
    void anAcknowledgedCommandOverwritten() {
        applyAndAcknowledgeFirst();
        apply("b", 1, second);
        assertThat(broken).containsExactly(Promise.DURABILITY);
    }

    @Test
    void aCommandAppliedTwiceOrAltered() {
        apply("a", 1, first);
        apply("a", 2, first);
        byte[] altered = second.bytes.clone();
        altered[7]++;
        history.applied("a", 2, history.digestAt(1), ByteBuffer.wrap(altered));
        assertThat(broken).containsExactly(Promise.EXACTLY_ONCE, Promise.EXACTLY_ONCE);
    }

    @Test
    void oneOriginsCommandsSwapped() {
        apply("a", 1, second);
        apply("a", 2, first);
        assertThat(broken).containsExactly(Promise.ORIGIN_ORDER);
    }

    @Test
    void aRejectedCommandAppliedBeforeOrAfter() {
        apply("a", 1, first);
        history.rejected(first);
        history.rejected(second);
        apply("a", 2, second);
        assertThat(broken).containsExactly(Promise.REJECTED_NEVER_APPLIES, Promise.REJECTED_NEVER_APPLIES);
    }

    @Test
    void aReadThatMissesAWriteOrAnEarlierRead() {
        applyAndAcknowledgeFirst();
        history.read("b", history.completedPosition(), true, 0, 0);
        apply("a", 2, second);
        history.read("a", history.completedPosition(), true, 2, history.digestAt(2));
        history.read("b", history.completedPosition(), true, 1, history.digestAt(1));
        assertThat(broken).containsExactly(Promise.FRESH_READS, Promise.FRESH_READS);
    }
}
