package io.hedgerow.internal.raft;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A member halts rather than act on a state that Raft rules out. Member 1 leads term 1, with everybody's vote. */
class RaftInvariantsTest extends RaftScript {
    @BeforeEach
    void electMemberOne() {
        start(3, 0);
    }

    @Test
    void theTermNeverGoesBack() {
        assertHalts(() -> core(2).adoptTerm(0), "term went back");
    }

    @Test
    void aVoteIsNeitherChangedNorWithdrawn() {
        assertHalts(() -> core(1).state.store(1, 3), "second vote");
        assertHalts(() -> core(1).state.store(1, Host.NOBODY), "second vote");
    }

    @Test
    void onlyACandidateOfTheTermLeadsIt() {
        assertHalts(() -> core(2).becomeLeader(), "did not stand");
    }

    @Test
    void termsNeverFallInTheCommittedLog() {
        assertHalts(
                () -> cluster.host(2)
                        .agreed()
                        .fold(2, Entry.ofBatches(0, List.of()).value()),
                "later term");
    }

    private static void assertHalts(Runnable step, String reason) {
        assertThatThrownBy(step::run).isInstanceOf(InvariantViolation.class).hasMessageContaining(reason);
    }
}
