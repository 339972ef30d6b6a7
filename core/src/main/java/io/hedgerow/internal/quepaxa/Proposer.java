package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.quorum.Tally;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The paper's proposer, for one slot, without its messages. At each step it gives its proposal to every recorder, and
 * acts on the replies of a quorum:
 *
 * <pre>
 * phase 0   a fresh random priority for each recorder; adopt the greatest first proposal
 * phase 1   store that proposal on a quorum
 * phase 2   decide it if it is the greatest that the quorum saw in phase 1
 * phase 3   adopt the greatest that the quorum saw in phase 2
 * </pre>
 *
 * In the very first step the leader uses {@link Proposal#TOP} instead of drawing, and whoever finds that first on a
 * quorum decides at once. A commit quorum is enough for that, so leaving the first step undecided takes a quorum that
 * meets them all.
 */
final class Proposer {
    enum Outcome {
        WAITING,
        NEXT_STEP,
        CAUGHT_UP,
        DECIDED
    }

    private final boolean leads;
    private final Quorums recoveryQuorums;
    private long step = Register.FIRST_STEP;
    private Proposal proposal;

    private final Tally answered;

    /** The recorders that have answered with the leader's proposal. */
    private final Tally tops;

    private @Nullable Proposal greatest;

    /** With one kind of quorum for all purposes. */
    Proposer(Value value, boolean leads, Quorums quorums) {
        this(value, leads, quorums, quorums, quorums);
    }

    Proposer(Value value, boolean leads, Quorums commitQuorums, Quorums recoveryQuorums, Quorums majorities) {
        this.proposal = new Proposal(0, value);
        this.leads = leads;
        this.recoveryQuorums = recoveryQuorums;
        answered = new Tally(majorities);
        tops = new Tally(commitQuorums);
    }

    long step() {
        return step;
    }

    /** What it proposes in this step, or has decided. */
    Value value() {
        return proposal.value();
    }

    boolean carriesTop() {
        return proposal.priority() == Proposal.TOP;
    }

    boolean awaits(long recorder) {
        return !answered.contains(recorder);
    }

    /** The priority to send to one recorder. */
    long nextPriority(RandomGenerator random) {
        if (Register.phase(step) != 0) return proposal.priority();
        // In later rounds the leader draws too: a network that knew the winner could delay it every time.
        return leads && step == Register.FIRST_STEP ? Proposal.TOP : random.nextLong(1, Proposal.TOP);
    }

    /**
     * Takes a recorder's reply to a request of this very step.
     *
     * @param answer see {@link Register#answerTo}
     */
    Outcome onReply(long recorder, long recorderStep, @Nullable Proposal answer) {
        if (recorderStep > step) {
            enter(recorderStep, present(answer));
            return Outcome.CAUGHT_UP;
        }
        if (!awaits(recorder)) return Outcome.WAITING;
        answered.add(recorder);
        if (answer != null) {
            greatest = Proposal.max(greatest, answer);
            if (answer.priority() == Proposal.TOP) tops.add(recorder);
        }
        return hasHeardEnough() ? finishStep() : Outcome.WAITING;
    }

    private boolean hasHeardEnough() {
        if (step != Register.FIRST_STEP) return answered.isQuorum();
        return tops.isQuorum() || answered.isQuorumOf(recoveryQuorums);
    }

    private Outcome finishStep() {
        int phase = Register.phase(step);
        if (step == Register.FIRST_STEP && tops.isQuorum()) {
            proposal = present(greatest);
            return Outcome.DECIDED;
        }
        if (phase == 2 && proposal.equals(present(greatest))) return Outcome.DECIDED;
        enter(step + 1, phase == 0 || phase == 3 ? present(greatest) : proposal);
        return Outcome.NEXT_STEP;
    }

    private void enter(long next, Proposal with) {
        step = next;
        proposal = with;
        answered.clear();
        tops.clear();
        greatest = null;
    }

    /**
     * Some proposer finished the step before on a quorum, and any two quorums meet, so a proposal must have been
     * reported.
     */
    private Proposal present(@Nullable Proposal reported) {
        if (reported == null) throw new InvariantViolation("recorders reported no proposal in step", step);
        return reported;
    }
}
