package io.hedgerow.internal.group;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.group.Calls.Call;
import io.hedgerow.internal.wire.Levels;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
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
            "change the state machine so that it answers the command, and restart the members" + " that have halted";

    private final LocalGroup group;
    private final Replica replica;
    private final Applier.Failure failure;
    private final long giveUpAt;
    private long askAt;

    private SkipPoll(LocalGroup group, Applier.Failure failure) {
        this.group = group;
        this.failure = failure;
        replica = group.replica();
        giveUpAt = replica.now()
                + Math.min(PATIENCE_NANOS, replica.services.limits().callTimeoutNanos() / 2);
    }

    /** Goes on with the call if the command at this position may be skipped, and otherwise rejects it. */
    public static void run(LocalGroup group, long position, Call<?> call, Runnable skip) {
        Applier.Failure failure = group.replica().applier.failure();
        if (failure == null || failure.position() != position) {
            throw new RejectedException(
                    Reason.CONFLICT, group.replica() + " has not halted at position " + position + " on this member");
        }
        group.replica().skipWitness.beginPoll();
        call.when(new SkipPoll(group, failure)::isCarried, skip);
    }

    private boolean isCarried() {
        if (group.replica() != replica) return true; // another call has had it skipped meanwhile
        long now = replica.now();
        List<Long> members = members();
        if (now >= askAt) {
            askAt = now + REPEAT_NANOS;
            for (long member : members) {
                if (whyMute(member) == null) replica.skipWitness.ask(member, failure.position(), failure.batch());
            }
        }
        requireNoneApplied(members);
        String obstacle = obstacle(members);
        if (obstacle != null && now >= giveUpAt) throw refusal(obstacle);
        return obstacle == null;
    }

    /** By the directory, since a halted group cannot drop a member that has been removed. */
    private List<Long> members() {
        Plan plan = replica.plan();
        List<Long> members = new ArrayList<>(
                plan != null ? plan.voters() : replica.configuration().voters().all());
        members.addAll(plan != null ? plan.learners() : replica.configuration().learners());
        return members;
    }

    private void requireNoneApplied(List<Long> members) {
        for (long member : members) {
            if (replica.skipWitness.answerOf(member) == SkipAnswer.APPLIED) {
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
            if (replica.skipWitness.answerOf(member) == SkipAnswer.UNSURE) {
                return name(member) + " may have applied it before it was restarted. Instead, " + MEND;
            }
        }
        for (long member : members) {
            String mute = whyMute(member);
            SkipAnswer answer = replica.skipWitness.answerOf(member);
            if (mute != null) return mute;
            if (answer == SkipAnswer.WORKING) return name(member) + " has not finished with it yet; try again shortly";
            if (answer == SkipAnswer.HALTED_ELSEWHERE) {
                return name(member)
                        + " has halted for another reason, and may have applied it; restart that member first";
            }
        }
        boolean mayGoOn = replica.configuration()
                .voters()
                .isQuorum(voter -> replica.skipWitness.answerOf(voter) == SkipAnswer.NOT_REACHED);
        return mayGoOn ? "a majority has yet to try it; try again shortly" : null;
    }

    private @Nullable String whyMute(long member) {
        if (member == replica.self()) return null;
        if (!replica.peers().reachable(member)) {
            return name(member) + " cannot be reached, and may have applied it; start that member, or remove it";
        }
        if (replica.peers().levelOf(member) >= Levels.SECOND) return null;
        return name(member) + " runs a release that cannot say whether it has applied it. Instead, " + MEND;
    }

    private String name(long member) {
        return "'" + replica.peers().nameOf(member) + "'";
    }

    private RejectedException refusal(String why) {
        return new RejectedException(
                Reason.CONFLICT,
                "the command at position " + failure.position() + " of " + replica + " is not skipped: " + why);
    }
}
