package io.hedgerow.internal.group;

import io.hedgerow.internal.group.base.Companions;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Route;
import io.hedgerow.internal.group.compare.DivergenceCheck;
import io.hedgerow.internal.group.members.Grants;
import io.hedgerow.internal.group.order.CoreRunner;
import io.hedgerow.internal.group.read.Reads;
import io.hedgerow.internal.group.skip.SkipAnswers;
import io.hedgerow.internal.group.stamp.VersionPoll;
import io.hedgerow.internal.group.transfer.CatchUp;
import io.hedgerow.internal.group.transfer.Newsfeed;
import io.hedgerow.internal.group.transfer.Uploads;
import io.hedgerow.internal.wire.Decoder;

/** Hands each message for a replica to the part that it is meant for. Used on the loop. */
record Dispatcher(
        ReplicaLoop loop,
        Companions companions,
        Newsfeed newsfeed,
        Progress progress,
        CoreRunner cores,
        Route route,
        Reads reads,
        Uploads uploads,
        CatchUp catchUp,
        DivergenceCheck divergence,
        VersionPoll versions,
        SkipAnswers skipAnswers,
        Grants grants) {
    void receive(long from, Decoder in) {
        Message kind = in.choice(Message.ALL);
        boolean aboutSkip = kind == Message.SKIP_QUESTION || kind == Message.SKIP_ANSWER;
        if (loop.isStopped() && !aboutSkip) return;
        if (kind == Message.WITNESS_GRANT) {
            loop.run(grants.decode(kind, from, in));
            return;
        }
        long prefix = in.varint();
        long checksum = in.i64();
        Runnable action = decode(kind, from, prefix, in);
        if (aboutSkip) action.run();
        else
            loop.run(() -> {
                companions.heard(from);
                if (kind == Message.FORWARD || kind == Message.READ_REQUEST) newsfeed.calledBy(from);
                if (progress.heard(from, prefix, checksum)) action.run();
            });
    }

    private Runnable decode(Message kind, long from, long prefix, Decoder in) {
        return switch (kind) {
            case CORE -> cores.decode(from, prefix, in);
            case PROGRESS -> progress.decode(from, in);
            case FORWARD -> route.decode(in);
            case READ_REQUEST, READ_ANSWER -> reads.decode(kind, from, prefix, in);
            case FETCH, CHUNK_REQUEST, STATE_REQUEST, SNAPSHOT_DAMAGED -> uploads.decode(kind, from, in);
            case DECISIONS, CHUNK, PUSH -> catchUp.decode(kind, from, in);
            case STATE_REPORT -> divergence.decode(from, in);
            case VERSIONS -> versions.decode(from, in);
            case SKIP_QUESTION, SKIP_ANSWER -> () -> skipAnswers.receive(kind, from, in);
            case ROLL_CALL, ROLL_ANSWER, GRANT, ASK_WITNESS, WITNESS_GRANT -> grants.decode(kind, from, in);
        };
    }
}
