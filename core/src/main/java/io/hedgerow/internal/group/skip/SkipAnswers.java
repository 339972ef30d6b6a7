package io.hedgerow.internal.group.skip;

import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.apply.ApplyWorker;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.base.Route;
import io.hedgerow.internal.group.intake.Commands;
import io.hedgerow.internal.group.order.EarlyCommit;
import io.hedgerow.internal.group.propose.Submitter;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.wire.Decoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/**
 * Says what became of a command on this replica, and gathers what the others say, before an operator may skip it. It
 * belongs to the loop, and goes on after the replica has halted.
 */
public final class SkipAnswers {
    private final ReplicaLoop loop;
    private final History history;
    private final Outbox outbox;
    private final Role role;
    private final Replay replay;
    private final Applier applier;
    private final Submitter submitter;
    private final EarlyCommit earlyCommit;
    private final Route route;
    private final Runnable dropCore;
    private final Map<Long, SkipAnswer> heard = new LinkedHashMap<>(0);

    /** Answers count from this round on. Rounds are numbered by the clock. */
    private long oldestRound = Long.MAX_VALUE;

    public SkipAnswers(
            ReplicaLoop loop,
            History history,
            Outbox outbox,
            Role role,
            Replay replay,
            Applier applier,
            Submitter submitter,
            EarlyCommit earlyCommit,
            Route route,
            Runnable dropCore) {
        this.loop = loop;
        this.history = history;
        this.outbox = outbox;
        this.role = role;
        this.replay = replay;
        this.applier = applier;
        this.submitter = submitter;
        this.earlyCommit = earlyCommit;
        this.route = route;
        this.dropCore = dropCore;
    }

    /** Takes in a question or an answer. It is read whole before anything acts on it. */
    public void receive(Message kind, long from, Decoder in) {
        long round = in.varint();
        if (kind == Message.SKIP_ANSWER) {
            SkipAnswer answer = in.choice(SkipAnswer.ALL);
            if (round >= oldestRound) heard.put(from, answer);
        } else {
            SkipAnswer answer = testify(in.varint(), BatchId.read(in));
            if (answer == SkipAnswer.NOT_REACHED) loop.run(this::tryToGoOnAfresh);
            outbox.sendEvenIfStopped(
                    from, Message.SKIP_ANSWER, out -> out.varint(round).u8(SkipAnswer.ALL.indexOf(answer)));
        }
    }

    /** Forgets all answers, since a member may have been restarted with a mended state machine. */
    void beginPoll() {
        heard.clear();
        oldestRound = loop.now();
    }

    void ask(long member, long position, BatchId batch) {
        if (member == role.self()) {
            heard.put(member, testify(position, batch));
        } else {
            long round = loop.now();
            outbox.sendEvenIfStopped(
                    member,
                    Message.SKIP_QUESTION,
                    out -> batch.write(out.varint(round).varint(position)));
        }
    }

    SkipAnswer answerOf(long member) {
        return heard.getOrDefault(member, SkipAnswer.WORKING);
    }

    /** Whether the voters that have not reached the command could carry the group on, and so have yet to try it. */
    boolean mayOthersGoOn() {
        Voters voters = history.configuration().voters();
        LongPredicate free = voter -> answerOf(voter) == SkipAnswer.NOT_REACHED;
        // This member may have passed the seal that ends a grant, while those that are shut out are still before it.
        return voters.mightRecover(role.grantedHalf(), free)
                || voters.canRecover(role.grantedHalf(), free.or(voter -> answerOf(voter) == SkipAnswer.SHUT_OUT));
    }

    /**
     * Makes {@link #mayOthersGoOn} true to the facts. A leader could go on with a mere commit quorum, so it gives up the
     * lead; and an idle half would never ask its witness, so it acts as if work were waiting.
     */
    private void tryToGoOnAfresh() {
        if (!role.canVote()) return;
        if (history.configuration().voters().commitQuorum() != 0 && role.leader() == role.self()) dropCore.run();
        route.awaitDecision();
    }

    private SkipAnswer testify(long position, BatchId batch) {
        ApplyWorker.Failure failure = applier.failure();
        if (applier.position() >= position) return SkipAnswer.APPLIED;
        if (failure != null && failure.position() == position) {
            return failure.neverApplied() ? SkipAnswer.FAILED : SkipAnswer.UNSURE;
        }
        if (loop.isStopped()) return SkipAnswer.HALTED_ELSEWHERE;
        long reached = history.position();
        if (!replay.isDone() || applier.isRestoring() || reached >= position) return SkipAnswer.WORKING;
        if (!applier.canFreezeAt(position - 1)) return SkipAnswer.APPLIED; // a machine's own disk has it
        if (earlyCommit.hasOffered(batch)) return SkipAnswer.UNSURE;
        if (batch.origin() != role.self()) return notReached();
        if (!submitter.isOwn(batch)) return SkipAnswer.UNSURE;
        // It might yet learn of the decision, and succeed, before it learns of the skip.
        Commands callers = submitter.callersOf(batch.sequence());
        if (callers != null) callers.fail(Reason.STOPPED, loop.label() + " has halted on other members");
        return notReached();
    }

    private SkipAnswer notReached() {
        List<Long> half = role.grantedHalf();
        return half.isEmpty() || half.contains(role.self()) ? SkipAnswer.NOT_REACHED : SkipAnswer.SHUT_OUT;
    }
}
