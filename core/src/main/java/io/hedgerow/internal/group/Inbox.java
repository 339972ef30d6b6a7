package io.hedgerow.internal.group;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.wire.Decoder;
import java.util.List;

/**
 * Hands each {@link Message} from another replica to the part that it concerns. A message is decoded whole before
 * anything acts on it, so a malformed one costs the connection and never halts the group. Nothing is taken from a member
 * whose history is known to differ, and a core hears only the messages of its own epoch.
 */
final class Inbox {
    /** What a group that is behind may always hold of slots beyond its prefix, however much the others hold. */
    private static final long FAIR_UNDECIDED_BYTES = 256 << 10;

    private final Replica replica;

    Inbox(Replica replica) {
        this.replica = replica;
    }

    void receive(long from, Decoder in) {
        Message kind = in.choice(Message.ALL);
        boolean aboutSkip = kind == Message.SKIP_QUESTION || kind == Message.SKIP_ANSWER;
        if (replica.isStopped() && !aboutSkip) return;
        long prefix = in.varint();
        long checksum = in.i64();
        Runnable action = decode(from, kind, prefix, in);
        if (aboutSkip) {
            action.run();
            return;
        }
        replica.run(() -> {
            if (replica.progress.heard(from, prefix, checksum)) action.run();
        });
    }

    private Runnable decode(long from, Message kind, long prefix, Decoder in) {
        return switch (kind) {
            case CORE -> {
                boolean current = in.varint() == replica.configuration().epoch();
                if (!current) yield () -> tellIfBehind(from, prefix);
                CoreHost<?> host = replica.sequencer.host();
                yield host == null || isSwamped(host) ? () -> replica.count("message.shed") : host.decode(from, in);
            }
            case PROGRESS -> {
                boolean wantsAnswer = in.bool();
                boolean coreStarted = in.bool();
                long leader = in.i64();
                yield () -> replica.progress.onMessage(from, wantsAnswer, coreStarted, leader);
            }
            case FORWARD -> {
                Batch batch = Batch.read(in);
                yield () -> replica.route.onForward(batch);
            }
            case READ_REQUEST, READ_ANSWER -> {
                long asker = in.varint();
                long id = in.varint();
                if (kind == Message.READ_REQUEST) yield () -> replica.reads.onRequest(from, asker, id);
                yield asker == replica.incarnation ? () -> replica.reads.readable(id, prefix) : () -> {};
            }
            case FETCH -> {
                long after = in.varint();
                long chunks = in.varint();
                yield () -> replica.uploads.onFetch(from, after, chunks);
            }
            case DECISIONS -> {
                List<Decision> decisions = in.list(Decision::read);
                yield () -> replica.catchUp.onDecisions(from, decisions);
            }
            case CHUNK_REQUEST -> {
                long slot = in.varint();
                long offset = in.varint();
                long chunks = in.varint();
                yield () -> replica.uploads.onChunkRequest(from, slot, offset, chunks);
            }
            case CHUNK -> {
                long slot = in.varint();
                long size = in.varint();
                long offset = in.varint();
                byte[] bytes = in.bytes();
                yield () -> replica.catchUp.onChunk(from, slot, size, offset, bytes);
            }
            case SNAPSHOT_DAMAGED -> {
                long slot = in.varint();
                yield () -> replica.snapshots.distrust(slot);
            }
            case STATE_REPORT, STATE_REQUEST -> decodeAboutState(from, kind, in);
            case SKIP_QUESTION, SKIP_ANSWER -> decodeAboutSkip(from, kind, in);
        };
    }

    private Runnable decodeAboutState(long from, Message kind, Decoder in) {
        if (kind == Message.STATE_REPORT) {
            StateReport report = StateReport.read(in);
            return () -> replica.crossCheck.onReport(from, report);
        }
        long slot = in.varint();
        long generation = in.varint();
        long chunks = in.varint();
        return () -> replica.uploads.onStateRequest(from, slot, generation, chunks);
    }

    private Runnable decodeAboutSkip(long from, Message kind, Decoder in) {
        long round = in.varint();
        if (kind == Message.SKIP_ANSWER) {
            SkipAnswer answer = in.choice(SkipAnswer.ALL);
            return () -> replica.skipWitness.onAnswer(from, round, answer);
        }
        long position = in.varint();
        BatchId batch = BatchId.read(in);
        return () -> replica.skipWitness.onQuestion(from, round, position, batch);
    }

    private void tellIfBehind(long member, long theirPrefix) {
        if (theirPrefix < replica.history().prefix()) replica.progress.tell(member);
        else replica.catchUp.hurry();
    }

    /**
     * Whether votes must be refused to keep memory bounded. That is always safe. It is also live, since the disk drains
     * by itself, and a replica that is behind gets on by catching up.
     */
    private boolean isSwamped(CoreHost<?> host) {
        Services services = replica.services;
        if (services.journal().isCongested()) return true;
        boolean tooManyVotes = replica.log.pinnedBytes() > FAIR_UNDECIDED_BYTES
                && services.capacity().undecided.isSpent();
        boolean tooManyDecisions =
                host.decidedSlots().sizeBytes() > services.limits().undecidedBytes();
        return (tooManyVotes || tooManyDecisions)
                && replica.progress.furthest() > replica.history().prefix();
    }
}
