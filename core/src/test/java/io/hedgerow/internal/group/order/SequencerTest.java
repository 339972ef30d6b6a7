package io.hedgerow.internal.group.order;

import static io.hedgerow.internal.group.base.Bench.batch;
import static io.hedgerow.internal.group.base.Bench.decision;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.group.base.Bench;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.history.Entry;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.storage.SnapshotFile;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SequencerTest implements Sequencer.Decider, Sequencer.Receiver {
    private final History history = new Bench().history;
    private final DecidedSlots decided = new DecidedSlots();
    private final FetchedDecisions fetched = new FetchedDecisions();
    private final List<String> events = new ArrayList<>();
    private final List<BatchId> applied = new ArrayList<>();
    private boolean mustWait;
    private final Sequencer sequencer =
            new Sequencer(history, fetched, this, entry -> events.add("logged " + entry.slot()), this, () -> mustWait);

    @Test
    void aSlotWaitsForThoseBeforeItAndIsLoggedBeforeTheCoreLearnsOfIt() {
        decided.add(decision(2, batch(3, 1)));
        sequencer.step();
        assertThat(events).isEmpty();

        decided.add(decision(1, batch(2, 1)));
        sequencer.step();
        assertThat(events)
                .containsExactly("logged 1", "learned 1", "delivered 1", "logged 2", "learned 2", "delivered 2");
    }

    @Test
    void aBatchTakesEffectOnceAndOnlyInItsOriginsOrder() {
        decided.add(decision(1, batch(2, 2), batch(2, 1)));
        decided.add(decision(2, batch(2, 1), batch(2, 2)));
        sequencer.step();
        assertThat(applied).extracting(BatchId::sequence).containsExactly(1L, 2L);
        assertThat(history.position()).isEqualTo(2);
    }

    @Test
    void whatIsReadBackFromTheLogIsNotLoggedAgain() {
        fetched.add(List.of(decision(1, batch(2, 1))), true);
        decided.add(decision(2, batch(2, 2)));
        sequencer.step();
        assertThat(events).contains("delivered 1", "logged 2").doesNotContain("logged 1");
    }

    @Test
    void thePrefixStandsStillWhileItMust() {
        decided.add(decision(1, batch(2, 1)));
        mustWait = true;
        sequencer.step();
        assertThat(history.prefix()).isZero();
        assertThat(sequencer.canGoOn()).isFalse();

        mustWait = false;
        assertThat(sequencer.canGoOn()).isTrue();
    }

    @Test
    void theCoreIsToldOfASeal() {
        Control seal = new Control.Reconfigure(history.configuration().sealed(Protocol.MULTI_PAXOS, List.of(1L, 2L)));
        decided.add(decision(1, new Batch(new BatchId(2, 1, -1), seal.encode())));
        sequencer.step();
        assertThat(events).contains("sealed 1");
    }

    @Test
    void aSnapshotMovesTheHistoryForwardAndNeverBack() {
        History start = history.read(history.image());
        Bench other = new Bench();
        other.decide(batch(2, 1));
        sequencer.install(other.history, null);
        assertThat(events).containsExactly("dropped", "restored 1");
        assertThat(history.isPast(batch(2, 1).id())).isTrue();

        assertThatThrownBy(() -> sequencer.install(start, null)).isInstanceOf(InvariantViolation.class);
    }

    @Override
    public Decision next(long prefix) {
        return decided.next(prefix);
    }

    @Override
    public void learned(Decision decision, boolean sealed) {
        decided.learned(decision);
        events.add((sealed ? "sealed " : "learned ") + decision.slot());
    }

    @Override
    public void drop() {
        events.add("dropped");
    }

    @Override
    public void deliver(Entry entry) {
        events.add("delivered " + entry.slot());
        entry.accepted().stream()
                .forEach(index -> applied.add(entry.batches().get(index).id()));
    }

    @Override
    public void restore(SnapshotFile file, long position) {
        events.add("restored " + position);
    }
}
