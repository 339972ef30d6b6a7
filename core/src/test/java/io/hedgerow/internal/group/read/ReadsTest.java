package io.hedgerow.internal.group.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.internal.group.base.Bench;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.order.CoreRunner;
import io.hedgerow.internal.group.order.FetchedDecisions;
import io.hedgerow.internal.settings.Limits;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReadsTest {
    private final Bench bench = new Bench();
    private final List<Integer> answered = new ArrayList<>();
    private boolean leased;
    private final Reads reads = new Reads(
            bench.loop,
            bench.history,
            bench.outbox,
            bench.role,
            bench.replay,
            bench.route,
            bench.calls,
            now -> leased,
            () -> false,
            queries -> queries.list().forEach(query -> answered.add((int) query.bytes()[0])));

    ReadsTest() {
        bench.drive(reads::step);
    }

    @Test
    void aQueryWaitsForItsBarrierAndThenForThatSlot() {
        query(1, Consistency.LINEARIZABLE);
        assertThat(bench.barriers).containsExactly(1L);
        readable(1, 1);
        assertThat(answered).isEmpty();

        decide();
        assertThat(answered).containsExactly(1);
    }

    @Test
    void aBarrierServesNoQueryThatArrivedAfterItWasRequested() {
        query(1, Consistency.LINEARIZABLE);
        query(2, Consistency.LINEARIZABLE);
        readable(1, 0);
        assertThat(answered).containsExactly(1);

        readable(2, 0);
        assertThat(answered).containsExactly(1, 2);
    }

    @Test
    void aBarrierOfACoreThatWasDroppedIsAskedForAgain() {
        query(1, Consistency.LINEARIZABLE);
        readable(1, 1);
        reads.restart();
        bench.startCore();
        decide();
        assertThat(answered).isEmpty();
        assertThat(bench.barriers).containsExactly(1L, 2L);
    }

    @Test
    void aSealMakesWaitingQueriesAskTheNewEpoch() {
        CoreRunner cores = new CoreRunner(
                bench.loop,
                bench.history,
                bench.log,
                bench.role,
                bench.right,
                bench.progress,
                reads,
                new FetchedDecisions(),
                Limits.DEFAULT,
                () -> null);
        query(1, Consistency.LINEARIZABLE);
        readable(1, 1);
        cores.learned(Bench.decision(1), true);
        bench.startCore();
        decide();
        assertThat(answered).isEmpty();
        assertThat(bench.barriers).containsExactly(1L, 2L);
    }

    @Test
    void onlyAMasterAnswersALeaseReadWithoutABarrier() {
        query(1, Consistency.LEASE);
        leased = true;
        query(2, Consistency.LEASE);
        assertThat(answered).containsExactly(2);
        assertThat(bench.barriers).hasSize(1);
    }

    @Test
    void aQueryWithAMinimumPositionWaitsForItAndAsksNobody() {
        query(1, Consistency.atLeast(1));
        query(2, Consistency.STALE);
        decide();
        assertThat(answered).containsExactly(2, 1);
        assertThat(bench.barriers).isEmpty();
    }

    @Test
    void anAnswerToAnEarlierRunOfThisMemberIsIgnored() {
        bench.role.setCore(null);
        query(1, Consistency.LINEARIZABLE);
        hearAnswer(Bench.INCARNATION - 1);
        assertThat(answered).isEmpty();

        hearAnswer(Bench.INCARNATION);
        assertThat(answered).containsExactly(1);
    }

    private void hearAnswer(long asker) {
        reads.decode(
                        Message.READ_ANSWER,
                        2,
                        0,
                        Bench.fields(out -> out.varint(asker).varint(1)))
                .run();
        bench.turn();
    }

    private void query(int name, Consistency consistency) {
        bench.intake.query(0, new byte[] {(byte) name}, consistency);
        bench.clock.runAll();
    }

    private void readable(long barrier, long slot) {
        reads.readable(barrier, slot);
        bench.clock.runAll();
    }

    private void decide() {
        bench.decide(Bench.batch(2, 1));
        bench.turn();
    }
}
