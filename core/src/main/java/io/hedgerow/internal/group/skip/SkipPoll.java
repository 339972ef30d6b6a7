package io.hedgerow.internal.group.skip;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.group.apply.ApplyWorker;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.wire.Levels;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks every member about a command before it is skipped, since skipping one that took effect anywhere could undo what
 * was acknowledged. Each must have failed on the command or not have reached it, and so many must have failed that the
 * rest cannot carry the group on. Used on the loop.
 */
public final class SkipPoll {
    private static final long REPEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final String MEND =
            "change the state machine so that it answers the command, and restart the members that have halted";

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final SkipAnswers answers;
    private final Supplier<@Nullable Plan> plans;
    private final Supplier<List<Long>> leavers;
    private final ApplyWorker.Failure failure;
    private final long giveUpAt;
    private long askAt;

    public SkipPoll(
            ReplicaLoop loop,
            History history,
            Peers peers,
            SkipAnswers answers,
            Supplier<@Nullable Plan> plans,
            Supplier<List<Long>> leavers,
            ApplyWorker.Failure failure,
            long callTimeoutNanos) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.answers = answers;
        this.plans = plans;
        this.leavers = leavers;
        this.failure = failure;
        answers.beginPoll();
        giveUpAt = loop.now() + Math.min(PATIENCE_NANOS, callTimeoutNanos / 2);
    }

    /**
     * Whether the command may be skipped. If it is too early to say, call this again.
     *
     * @throws RejectedException if it may not
     */
    public boolean isCarried() {
        long now = loop.now();
        List<Long> members = members();
        if (now >= askAt) {
            askAt = now + REPEAT_NANOS;
            for (long member : members) {
                if (whyMute(member) == null) answers.ask(member, failure.position(), failure.batch());
            }
        }
        requireNoneApplied(members);
        String obstacle = obstacle(members);
        if (obstacle != null && now >= giveUpAt) throw refusal(obstacle);
        return obstacle == null;
    }

    /**
     * By the directory, since a halted group cannot drop a member that has been removed. Nor can it finish a move, so the
     * member that a replica is leaving still has it, and is asked unless it is lost.
     */
    private List<Long> members() {
        Plan plan = plans.get();
        List<Long> members = new ArrayList<>(
                plan != null ? plan.voters() : history.configuration().voters().all());
        members.addAll(plan != null ? plan.learners() : history.configuration().learners());
        for (long leaver : leavers.get()) {
            if (!members.contains(leaver) && (leaver == peers.self() || peers.reachable(leaver))) members.add(leaver);
        }
        return members;
    }

    private void requireNoneApplied(List<Long> members) {
        for (long member : members) {
            if (answers.answerOf(member) == SkipAnswer.APPLIED) {
                throw refusal(
                        name(member) + " has applied it, and it may have been acknowledged. Restart this member once"
                                + " its state machine is mended, or move its data aside and start it empty");
            }
        }
        long origin = failure.batch().origin();
        if (!members.contains(origin)) {
            throw refusal("it came through " + name(origin) + ", which may have acknowledged it and has since been"
                    + " removed or emptied. Instead, " + MEND);
        }
    }

    private @Nullable String obstacle(List<Long> members) {
        for (long member : members) {
            if (answers.answerOf(member) == SkipAnswer.UNSURE) {
                return name(member) + " may have applied it before it was restarted. Instead, " + MEND;
            }
        }
        for (long member : members) {
            String mute = whyMute(member);
            SkipAnswer answer = answers.answerOf(member);
            if (mute != null) return mute;
            if (answer == SkipAnswer.WORKING) return name(member) + " has not finished with it yet; try again shortly";
            if (answer == SkipAnswer.HALTED_ELSEWHERE) {
                return name(member)
                        + " has halted for another reason, and may have applied it; restart that member first";
            }
        }
        return answers.mayOthersGoOn() ? "a quorum has yet to try it; try again shortly" : null;
    }

    private @Nullable String whyMute(long member) {
        if (member == peers.self()) return null;
        if (!peers.reachable(member)) {
            return name(member) + " cannot be reached, and may have applied it; start that member, or remove it";
        }
        if (peers.levelOf(member) >= Levels.SECOND) return null;
        return name(member) + " runs a release that cannot say whether it has applied it. Instead, " + MEND;
    }

    private String name(long member) {
        return "'" + peers.nameOf(member) + "'";
    }

    private RejectedException refusal(String why) {
        return new RejectedException(
                Reason.CONFLICT,
                "the command at position " + failure.position() + " of " + loop.label() + " is not skipped: " + why);
    }
}
