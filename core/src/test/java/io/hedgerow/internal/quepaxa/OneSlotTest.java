package io.hedgerow.internal.quepaxa;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.quorum.Quorums;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Schedules of proposers and registers in one slot. Each ends in two decisions if the rule in its name is broken. */
class OneSlotTest {
    private static final int A = 0;
    private static final int B = 1;
    private static final int C = 2;
    private static final int D = 3;
    private static final int E = 4;
    private static final Value W = value(1, "w");
    private static final Value X = value(2, "x");
    private static final Value Y = value(3, "y");

    private Register[] registers = new Register[3];

    @Test
    void theLeaderDecidesInOneStepAndSoDoesWhoeverFindsItsProposalFirstOnAMajority() {
        assertThat(leader(X).ask(A, B).decided).isEqualTo(X);
        assertThat(drawing(9, Y).ask(A, B).decided).isEqualTo(X);
    }

    @Test
    void equalPrioritiesAreOrderedByValue() {
        Actor x = drawing(5, X).ask(A, B);
        Actor y = drawing(5, Y).ask(C, B);
        x.ask(A, B);
        y.ask(C, B);

        assertThat(x.finish(A, B)).isEqualTo(y.finish(C, B));
    }

    @Test
    void phaseTwoComparesPrioritiesAsWellAsValues() {
        registers = new Register[5];
        Actor low = drawing(3, X).ask(A, B, C);
        Actor middle = drawing(5, Y).ask(D, A, B);
        Actor high = drawing(9, X).ask(E, A, B);
        low.ask(A, B, C);
        high.ask(A);
        middle.ask(B, C, D);

        assertThat(middle.ask(B, C, D).decided).isEqualTo(Y);
        assertThat(low.finish(A, B, C)).isEqualTo(Y);
    }

    @Test
    void aRegisterThatSkipsAStepReportsNothingForIt() {
        registers = new Register[5];
        Actor x = drawing(3, X).ask(A, B, C);
        drawing(5, W).ask(D, A, B).ask(D);
        drawing(9, Y).ask(E, A, B).ask(E);
        assertThat(x.finish(A, B, C)).isEqualTo(X);

        Actor late = drawing(1, W).ask(A).ask(A, B, D);

        assertThat(late.finish(A, B, E)).isEqualTo(X);
    }

    @Test
    void aProposerThatCatchesUpGivesUpItsOwnProposal() {
        Actor x = drawing(3, X).ask(A, B);
        Actor y = drawing(9, Y).ask(C, B);
        assertThat(x.finish(A, B)).isEqualTo(X);

        assertThat(y.finish(A, B)).isEqualTo(X);
    }

    @Test
    void phaseZeroAdoptsTheGreatestFirstProposal() {
        assertThat(leader(X).ask(A, B).decided).isEqualTo(X);

        assertThat(drawing(9, Y).finish(C, B)).isEqualTo(X);
    }

    @Test
    void phaseThreeAdoptsTheGreatestProposalOfPhaseTwo() {
        Actor y = drawing(3, Y).ask(B, C);
        Actor x = drawing(9, X).ask(A, B).ask(A, B);
        y.ask(B, C);
        assertThat(x.ask(A, B).decided).isEqualTo(X);

        assertThat(y.finish(B, C)).isEqualTo(X);
    }

    @Test
    void aRepeatedReplyCountsOnce() {
        Actor leader = leader(X).ask(A, A);

        assertThat(drawing(1, Y).finish(B, C)).isEqualTo(Y);
        assertThat(leader.finish(A, B)).isEqualTo(Y);
    }

    @Test
    void theFastPathNeedsTheTopPriorityOnAWholeMajority() {
        Actor hedger = drawing(1, Y).ask(B, C);
        Actor leader = leader(X).ask(A, B);

        assertThat(hedger.finish(B, C)).isEqualTo(Y);
        assertThat(leader.finish(A, B)).isEqualTo(Y);
    }

    @Test
    void equalValuesWithoutTheTopPriorityAreNoFastPath() {
        Actor x = drawing(1, X).ask(A, B);

        assertThat(drawing(9, Y).finish(C, B)).isEqualTo(Y);
        assertThat(x.finish(A, B)).isEqualTo(Y);
    }

    @Test
    void afterTheFirstRoundTheLeaderDrawsAfreshForEachRecorder() {
        Proposer leader = new Proposer(X, true, new Quorums(List.of(0L, 1L, 2L)));
        leader.onReply(A, 8, new Proposal(Proposal.TOP, X));
        RandomGenerator random = new SplittableRandom(1);

        assertThat(Stream.generate(() -> leader.nextPriority(random)).limit(100))
                .doesNotHaveDuplicates()
                .doesNotContain(Proposal.TOP);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 9})
    void withNoLeaderAndEverybodyProposingMostSlotsAreDecidedInTheFirstRound(int size) {
        RandomGenerator random = new SplittableRandom(size);
        int inFirstRound = 0;
        for (int slot = 0; slot < 200; slot++) {
            registers = new Register[size];
            List<Actor> running = new ArrayList<>();
            for (int i = 0; i < size; i++) running.add(new Actor(value(i, "v"), false, 0));
            List<Actor> finished = new ArrayList<>();
            while (!running.isEmpty()) {
                Actor actor = running.get(random.nextInt(running.size()));
                actor.draw = random.nextLong(1, Proposal.TOP);
                if (actor.ask(random.nextInt(size)).decided != null && running.remove(actor)) finished.add(actor);
            }
            assertThat(finished).extracting(actor -> actor.decided).containsOnly(finished.get(0).decided);
            if (finished.get(0).proposer.step() < 8) inFirstRound++;
        }
        assertThat(inFirstRound).isGreaterThan(100);
    }

    private static Value value(long origin, String text) {
        return new Value(Value.NO_NOTE, List.of(new Batch(new BatchId(origin, 1, 1), text.getBytes(UTF_8))));
    }

    private Actor leader(Value value) {
        return new Actor(value, true, 1);
    }

    private Actor drawing(long priority, Value value) {
        return new Actor(value, false, priority);
    }

    /** A proposer whose luck is scripted, and whose requests are answered at once. */
    private final class Actor {
        final Proposer proposer;
        long draw;
        Value decided;

        Actor(Value value, boolean leads, long draw) {
            this.proposer = new Proposer(
                    value,
                    leads,
                    new Quorums(LongStream.range(0, registers.length).boxed().toList()));
            this.draw = draw;
        }

        /** Asks these recorders in turn, until the step ends. */
        Actor ask(int... recorders) {
            long step = proposer.step();
            for (int recorder : recorders) {
                if (decided != null || proposer.step() != step) break;
                Proposal sent = new Proposal(proposer.nextPriority(loadedDice()), proposer.value());
                Register before = registers[recorder];
                Register after = before == null ? Register.of(step, sent) : before.with(step, sent);
                registers[recorder] = Register.from(after.toState());
                if (proposer.onReply(recorder, after.step(), after.answerTo(step)) == Proposer.Outcome.DECIDED) {
                    decided = proposer.value();
                }
            }
            return this;
        }

        Value finish(int... recorders) {
            for (int steps = 0; decided == null && steps < 100; steps++) ask(recorders);
            return Objects.requireNonNull(decided);
        }

        private RandomGenerator loadedDice() {
            return new RandomGenerator() {
                @Override
                public long nextLong() {
                    return draw;
                }

                @Override
                public long nextLong(long origin, long bound) {
                    return draw;
                }
            };
        }
    }
}
