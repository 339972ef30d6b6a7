package io.hedgerow.internal.group;

import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.BatchId;
import java.util.LinkedHashMap;
import java.util.Map;

/** A replica's part in a {@link SkipPoll}, its own or another member's. It goes on after the replica has halted. */
final class SkipWitness {
    private final Replica replica;
    private final Map<Long, SkipAnswer> heard = new LinkedHashMap<>(0);

    /** Answers count from this round on. Rounds are numbered by the clock. */
    private long oldestRound = Long.MAX_VALUE;

    SkipWitness(Replica replica) {
        this.replica = replica;
    }

    void onQuestion(long from, long round, long position, BatchId batch) {
        int answer = SkipAnswer.ALL.indexOf(testify(position, batch));
        replica.sendEvenIfStopped(
                from, Message.SKIP_ANSWER, out -> out.varint(round).u8(answer));
    }

    void onAnswer(long from, long round, SkipAnswer answer) {
        if (round >= oldestRound) heard.put(from, answer);
    }

    /** Forgets all answers, since a member may have been restarted with a mended state machine. */
    void beginPoll() {
        heard.clear();
        oldestRound = replica.now();
    }

    void ask(long member, long position, BatchId batch) {
        if (member == replica.self()) {
            heard.put(member, testify(position, batch));
        } else {
            long round = replica.now();
            replica.sendEvenIfStopped(
                    member,
                    Message.SKIP_QUESTION,
                    out -> batch.write(out.varint(round).varint(position)));
        }
    }

    SkipAnswer answerOf(long member) {
        return heard.getOrDefault(member, SkipAnswer.WORKING);
    }

    private SkipAnswer testify(long position, BatchId batch) {
        Applier.Failure failure = replica.applier.failure();
        if (replica.applier.position() >= position) return SkipAnswer.APPLIED;
        if (failure != null && failure.position() == position) {
            return failure.neverApplied() ? SkipAnswer.FAILED : SkipAnswer.UNSURE;
        }
        if (replica.isStopped()) return SkipAnswer.HALTED_ELSEWHERE;
        long reached = replica.history().position();
        if (!replica.isReplayed() || replica.applier.isRestoring() || reached >= position) return SkipAnswer.WORKING;
        if (!replica.applier.canFreezeAt(position - 1)) return SkipAnswer.APPLIED; // a machine's own disk has it
        if (batch.origin() != replica.self()) return SkipAnswer.NOT_REACHED;
        if (!replica.isOwn(batch) || replica.overtaker.hasOffered(batch.sequence())) return SkipAnswer.UNSURE;
        // It might yet learn of the decision, and succeed, before it learns of the skip.
        Commands callers = replica.submitter.callersOf(batch.sequence());
        if (callers != null)
            callers.fail(replica.callbacks(), Reason.STOPPED, replica + " has halted on other members");
        return SkipAnswer.NOT_REACHED;
    }
}
