package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.raft.Message.Accepted;
import io.hedgerow.internal.raft.Message.Append;
import io.hedgerow.internal.raft.Message.ChangeVoters;
import io.hedgerow.internal.raft.Message.Forward;
import io.hedgerow.internal.raft.Message.Heartbeat;
import io.hedgerow.internal.raft.Message.HeartbeatReply;
import io.hedgerow.internal.raft.Message.LogReply;
import io.hedgerow.internal.raft.Message.LogRequest;
import io.hedgerow.internal.raft.Message.Nudge;
import io.hedgerow.internal.raft.Message.Outdated;
import io.hedgerow.internal.raft.Message.PreVote;
import io.hedgerow.internal.raft.Message.PreVoteReply;
import io.hedgerow.internal.raft.Message.ReadReply;
import io.hedgerow.internal.raft.Message.ReadRequest;
import io.hedgerow.internal.raft.Message.Rejected;
import io.hedgerow.internal.raft.Message.Relayed;
import io.hedgerow.internal.raft.Message.Request;
import io.hedgerow.internal.raft.Message.RequestVote;
import io.hedgerow.internal.raft.Message.TimeoutNow;
import io.hedgerow.internal.raft.Message.Transfer;
import io.hedgerow.internal.raft.Message.Verdict;
import io.hedgerow.internal.raft.Message.Vote;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The wire format of messages: a byte for the kind, which is its place in the table below, and then its fields. */
final class MessageCodec {
    private record Kind<T extends Message>(Class<T> type, BiConsumer<T, Encoder> writer, Function<Decoder, T> reader) {
        void write(Message message, Encoder out) {
            writer.accept(type.cast(message), out);
        }

        @Override
        public String toString() {
            return type.getSimpleName();
        }
    }

    private static final List<Verdict> VERDICTS =
            List.of(Verdict.GRANTED, Verdict.HAS_LEADER, Verdict.TERM_BEHIND, Verdict.LOG_BEHIND);

    private static final List<Kind<?>> KINDS = List.of(
            new Kind<>(
                    Append.class,
                    (m, out) -> entryId(out.varint(m.term()), m.previous())
                            .list(m.entries(), Entry::write)
                            .varint(m.commit()),
                    in -> new Append(in.varint(), EntryId.read(in), in.list(Entry::read), in.varint())),
            new Kind<>(
                    Accepted.class,
                    (m, out) -> out.varint(m.term()).varint(m.index()),
                    in -> new Accepted(in.varint(), in.varint())),
            new Kind<>(
                    Heartbeat.class,
                    (m, out) -> entryId(out.varint(m.term()).varint(m.round()), m.committed())
                            .bool(m.idle()),
                    in -> new Heartbeat(in.varint(), in.varint(), EntryId.read(in), in.bool())),
            new Kind<>(
                    HeartbeatReply.class,
                    (m, out) -> out.varint(m.term()).varint(m.round()).bool(m.quiet()),
                    in -> new HeartbeatReply(in.varint(), in.varint(), in.bool())),
            new Kind<>(
                    Forward.class,
                    (m, out) -> out.list(m.batches(), Batch::write),
                    in -> new Forward(in.list(Batch::read))),
            new Kind<>(ReadRequest.class, MessageCodec::writeRead, MessageCodec::readRead),
            new Kind<>(
                    ReadReply.class,
                    (m, out) -> writeRead(m.request(), out).varint(m.index()),
                    in -> new ReadReply(readRead(in), in.varint())),
            new Kind<>(
                    Rejected.class,
                    (m, out) -> entryId(out.varint(m.term()).varint(m.previousIndex()), m.hint()),
                    in -> new Rejected(in.varint(), in.varint(), EntryId.read(in))),
            new Kind<>(Outdated.class, (m, out) -> out.varint(m.term()), in -> new Outdated(in.varint())),
            new Kind<>(
                    PreVote.class,
                    (m, out) -> entryId(out.varint(m.proposedTerm()), m.last()),
                    in -> new PreVote(in.varint(), EntryId.read(in))),
            new Kind<>(
                    PreVoteReply.class,
                    (m, out) ->
                            out.varint(m.proposedTerm()).varint(m.currentTerm()).u8(VERDICTS.indexOf(m.verdict())),
                    in -> new PreVoteReply(in.varint(), in.varint(), in.choice(VERDICTS))),
            new Kind<>(
                    RequestVote.class,
                    (m, out) -> entryId(out.varint(m.term()), m.last()).bool(m.transfer()),
                    in -> new RequestVote(in.varint(), EntryId.read(in), in.bool())),
            new Kind<>(Vote.class, (m, out) -> out.varint(m.term()), in -> new Vote(in.varint())),
            new Kind<>(TimeoutNow.class, (m, out) -> out.varint(m.term()), in -> new TimeoutNow(in.varint())),
            new Kind<>(LogRequest.class, (m, out) -> entryId(out, m.hint()), in -> new LogRequest(EntryId.read(in))),
            new Kind<>(
                    LogReply.class,
                    (m, out) -> entryId(entryId(out, m.previous()).list(m.entries(), Entry::write), m.last()),
                    in -> new LogReply(EntryId.read(in), in.list(Entry::read), EntryId.read(in))),
            new Kind<>(Nudge.class, (m, out) -> {}, in -> new Nudge()),
            new Kind<>(Transfer.class, (m, out) -> out.i64(m.target()), in -> new Transfer(in.i64())),
            new Kind<>(
                    ChangeVoters.class,
                    (m, out) -> out.ids(m.from()).ids(m.to()),
                    in -> new ChangeVoters(in.ids(), in.ids())),
            new Kind<>(Relayed.class, (m, out) -> write(m.request(), out), in -> new Relayed(readRequest(in))));

    private MessageCodec() {}

    static void write(Message message, Encoder out) {
        int tag = 0;
        while (!KINDS.get(tag).type().isInstance(message)) tag++;
        KINDS.get(tag).write(message, out.u8(tag));
    }

    static Message read(Decoder in) {
        return in.choice(KINDS).reader().apply(in);
    }

    /** Checks the kind before reading on, so that bad input cannot nest. */
    private static Request readRequest(Decoder in) {
        Kind<?> kind = in.choice(KINDS);
        if (!Request.class.isAssignableFrom(kind.type())) throw new MalformedException(kind + " cannot be relayed");
        return (Request) kind.reader().apply(in);
    }

    private static Encoder writeRead(ReadRequest read, Encoder out) {
        return out.i64(read.origin()).varint(read.incarnation()).varint(read.id());
    }

    private static ReadRequest readRead(Decoder in) {
        return new ReadRequest(in.i64(), in.varint(), in.varint());
    }

    private static Encoder entryId(Encoder out, EntryId entryId) {
        entryId.write(out);
        return out;
    }
}
