package io.hedgerow.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.env.ManualLoop;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.history.Entry;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.shared.Budget;
import io.hedgerow.internal.shared.Turn;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row of the table in {@link GroupRecovery}, and what trimming may leave behind. */
class GroupRecoveryTest {
    private static final long GROUP = 1;

    private final ListStore store = new ListStore();
    private final ManualLoop loop = new ManualLoop();
    private SharedLog shared;
    private GroupLog log = restart();

    @ParameterizedTest
    @CsvSource({
        // the damaged record, how far the prefix must get again, and from which prefix on voting is safe
        "1 (header), 1, 9223372036854775807",
        "2 (decided body), 1, 0",
        "3 (decided vote), 1, 1",
        "4 (entry), 1, 0",
        "5 (undecided body), 1, 2",
        "6 (undecided vote), 1, 2"
    })
    void damageCostsOnlyWhatDependedOnIt(String record, long reach, long safeFrom) {
        decideOneSlotAndVoteInTheNext();
        store.damaged.add(Long.parseLong(record.substring(0, 1)));
        log = restart();
        assertThat(log.reach()).isEqualTo(reach);
        assertThat(log.lostVotesBeyond(safeFrom)).isFalse();
        if (safeFrom > 0) assertThat(log.lostVotesBeyond(safeFrom - 1)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"1 (header), 9223372036854775807", "6 (undecided vote), 2"})
    void aVoteThatCannotBeParsedIsALostOne(String record, long safeFrom) {
        decideOneSlotAndVoteInTheNext();
        restart();
        int index = Integer.parseInt(record.substring(0, 1)) - 1;
        store.records.get(index).payload()[1] = 127; // the length of its state
        log = restart();
        assertThat(log.lostVotesBeyond(safeFrom - 1)).isTrue();
        assertThat(log.lostVotesBeyond(safeFrom)).isFalse();
    }

    @Test
    void votesNeverGoBackToAnEarlierEpoch() {
        log.votes.enter(2);
        assertThatThrownBy(() -> log.votes.enter(1)).isInstanceOf(InvariantViolation.class);
    }

    @Test
    void aLaterHeaderReplacesADamagedOne() {
        decideOneSlotAndVoteInTheNext();
        log.votes.storeHeader(new byte[] {8});
        store.damaged.add(1L);
        log = restart();
        assertThat(log.lostVotesBeyond(1)).isFalse();
        assertThat(log.votes.header()).containsExactly(8);
        assertThat(log.votes.slots()).containsOnlyKeys(2L);
    }

    @Test
    void unknownRecordsCostEveryVoteUntilReadmission() {
        decideOneSlotAndVoteInTheNext();
        store.unreadable.add(2L);
        log = restart();
        assertThat(log.lostVotesBeyond(1_000_000)).isTrue();
        log.readmit();
        assertThat(restart().lostVotesBeyond(0)).isFalse();
    }

    @Test
    void aReadmissionHoldsOnlyFromItsSealOnThoughThatEntryIsLost() {
        decideOneSlotAndVoteInTheNext();
        log.readmit();
        store.unreadable.add(4L);
        log = restart();
        assertThat(log.awaitsReadmission()).isFalse();
        assertThat(log.reach()).isEqualTo(1);
    }

    @Test
    void aVoidVoteWhoseBodyWasTrimmedIsNotTakenForALostOne() {
        decideOneSlotAndVoteInTheNext();
        log.votes.enter(2);
        log.raiseFloor(1);
        log.moveAbove(6);
        store.first = 6;
        log = restart();
        assertThat(log.lostVotesBeyond(1)).isFalse();
        assertThat(log.votes.slots()).isEmpty();
    }

    @Test
    void liveVotesOutliveTrimmingAndAnEntryWithoutItsBodyIsNotKept() {
        decideOneSlotAndVoteInTheNext();
        log.raiseFloor(1);
        log.moveAbove(3);
        store.first = 3;
        log = restart();
        assertThat(log.index.lastSlot()).isZero();

        log.moveAbove(8);
        store.first = 8;
        log = restart();
        assertThat(log.reach()).isEqualTo(1);
        assertThat(log.votes.header()).containsExactly(7);
        assertThat(log.votes.slots().get(2L).values().get(0).batches().get(0).body())
                .containsExactly(2);
    }

    private void decideOneSlotAndVoteInTheNext() {
        log.votes.enter(1);
        log.votes.storeHeader(new byte[] {7});
        log.votes.store(1, new SlotState(new byte[0], List.of(value(1))));
        log.append(new Entry(new Decision(0, 1, value(1)), 0, new BitSet()));
        log.votes.store(2, new SlotState(new byte[0], List.of(value(2))));
    }

    @Test
    void aGroupCreatedAfterALossSharesInItOnlyIfMoreIsLostLater() {
        decideOneSlotAndVoteInTheNext();
        restart();
        store.unreadable.add(2L);
        GroupRecovery found = new GroupRecovery();
        shared = store.open(found, loop);
        found.noteYoungerFrom(5, new Journal(shared, loop, new Turn(loop)));
        restart();
        assertThat(awaitsReadmission(4)).isTrue();
        assertThat(awaitsReadmission(5)).isFalse();

        store.append(GROUP, 0, new byte[0]);
        store.unreadable.add((long) store.records.size());
        assertThat(awaitsReadmission(5)).isTrue();
    }

    private boolean awaitsReadmission(long blankGroup) {
        GroupRecovery recovery = new GroupRecovery();
        Journal journal = new Journal(store.open(recovery, loop), loop, new Turn(loop));
        return recovery.blank(blankGroup, journal, new Budget(0)).awaitsReadmission();
    }

    private static Value value(int sequence) {
        return new Value(Value.NO_NOTE, List.of(new Batch(new BatchId(1, 1, sequence), new byte[] {(byte) sequence})));
    }

    private GroupLog restart() {
        if (shared != null) shared.close();
        loop.runAll();
        GroupRecovery recovery = new GroupRecovery();
        shared = store.open(recovery, loop);
        Journal journal = new Journal(shared, loop, new Turn(loop));
        Budget undecided = new Budget(Long.MAX_VALUE);
        return recovery.load(group -> journal, undecided, store)
                .getOrDefault(GROUP, recovery.blank(GROUP, journal, undecided));
    }
}
