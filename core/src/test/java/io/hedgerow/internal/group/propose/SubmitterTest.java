package io.hedgerow.internal.group.propose;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.Result;
import io.hedgerow.internal.group.base.Bench;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.settings.Limits;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SubmitterTest {
    private final Bench bench = new Bench();
    private final Submitter submitter = new Submitter(
            bench.loop,
            bench.history,
            bench.role,
            bench.replay,
            bench.trust,
            bench.route,
            bench.calls,
            new Window(bench.loop, bench.history, bench.role, Limits.DEFAULT, bench.window, () -> 0),
            Stamper.NONE,
            null,
            () -> Bench.INCARNATION + 1,
            bench.meters);

    SubmitterTest() {
        bench.drive(submitter::step);
    }

    @Test
    void aLoneCommandLeavesAtOnceAndThoseBehindAFullWindowLeaveTogether() {
        for (int i = 0; i < 5; i++) submit();
        assertThat(sequences()).containsExactly(1L, 2L);

        submitter.accepted(bench.proposed.get(0).id());
        bench.turn();
        assertThat(sequences()).containsExactly(1L, 2L, 3L);
        assertThat(CommandList.count(bench.proposed.get(2).body())).isEqualTo(3);
    }

    @Test
    void aNewCoreIsGivenAllThatIsInFlight() {
        submit();
        submit();
        bench.startCore();
        bench.turn();
        assertThat(sequences()).containsExactly(1L, 2L, 1L, 2L);
    }

    @Test
    void aBatchThatWasDecidedTooEarlyGoesAgainOnceTheOneBeforeItHasLanded() {
        submit();
        submit();
        submitter.dropped(bench.proposed.get(1).id());
        bench.turn();
        assertThat(sequences()).containsExactly(1L, 2L);

        submitter.accepted(bench.proposed.get(0).id());
        bench.turn();
        assertThat(sequences()).containsExactly(1L, 2L, 2L);
    }

    @Test
    void aBatchOutlivesItsCallersDeadline() {
        CompletableFuture<Result> call = submit();
        bench.clock.pass(ofSeconds(11));
        assertThatThrownBy(() -> call.getNow(null)).hasCauseInstanceOf(OutcomeUnknownException.class);

        bench.proposed.clear();
        bench.clock.pass(ofSeconds(10));
        assertThat(sequences()).containsOnly(1L);
    }

    @Test
    void aReplicaWithoutAVoteForwardsToAVoter() {
        bench.role.setCore(null);
        submit();
        assertThat(bench.proposed).isEmpty();
        assertThat(bench.sent).singleElement().extracting(Bench.Sent::kind).isEqualTo(Message.FORWARD);
    }

    @Test
    void aBatchThatTakesEffectOutOfTurnBreaksAnInvariant() {
        submit();
        submit();
        assertThatThrownBy(() -> submitter.accepted(bench.proposed.get(1).id())).isInstanceOf(InvariantViolation.class);
    }

    private CompletableFuture<Result> submit() {
        CompletableFuture<Result> call = bench.intake.submit(0, new byte[1]);
        bench.clock.runAll();
        return call;
    }

    private List<Long> sequences() {
        return bench.proposed.stream().map(batch -> batch.id().sequence()).toList();
    }
}
