package io.hedgerow.internal.client;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.GroupStatus.State;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Master;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.internal.consensus.ProtocolNumbers;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** How the API's values travel between a client and a member. */
final class Codecs {
    static final List<Member.Role> ROLES = List.of(Member.Role.values());
    static final List<RejectedException.Reason> REASONS = List.of(RejectedException.Reason.values());

    private static final List<State> STATES = List.of(State.values());
    private static final List<Consistency> NAMED =
            List.of(Consistency.LINEARIZABLE, Consistency.STALE, Consistency.LEASE);

    private Codecs() {}

    static void writeString(String text, Encoder out) {
        out.string(text);
    }

    static void writeNumber(long number, Encoder out) {
        out.varint(number);
    }

    static <V> void writeMap(Map<String, V> map, BiConsumer<V, Encoder> values, Encoder out) {
        out.list(map.entrySet(), (entry, into) -> values.accept(entry.getValue(), into.string(entry.getKey())));
    }

    static <V> Map<String, V> readMap(Decoder in, Function<Decoder, V> values) {
        Map<String, V> map = new TreeMap<>();
        for (int left = in.length(); left > 0; left--) map.put(in.string(), values.apply(in));
        return Collections.unmodifiableMap(map);
    }

    static GroupOptions readOptions(Decoder in) {
        try {
            return Definition.readOptions(in);
        } catch (IllegalArgumentException e) {
            throw new MalformedException("a group's options are impossible: " + e.getMessage());
        }
    }

    static void writeConsistency(Consistency consistency, Encoder out) {
        int index = NAMED.indexOf(consistency);
        out.bool(index >= 0).varint(index >= 0 ? index : consistency.minimumPosition());
    }

    static Consistency readConsistency(Decoder in) {
        if (in.bool()) return in.choice(NAMED);
        long position = in.varint();
        if (position < 0) throw new MalformedException("a position cannot be " + position);
        return Consistency.atLeast(position);
    }

    static void writeResult(Result result, Encoder out) {
        out.varint(result.position()).bytes(result.reply());
    }

    static Result readResult(Decoder in) {
        long position = in.varint();
        return new Result(in.bytes(), position);
    }

    static void writeMember(Member member, Encoder out) {
        out.i64(member.id()).string(member.name()).string(member.address()).u8(ROLES.indexOf(member.role()));
        out.bool(member.started())
                .bool(member.reachable())
                .varint(member.roundTrip().toNanos());
    }

    static Member readMember(Decoder in) {
        return new Member(
                in.i64(),
                in.string(),
                in.string(),
                in.choice(ROLES),
                in.bool(),
                in.bool(),
                Duration.ofNanos(in.varint()));
    }

    static void writeLevel(FormatLevel level, Encoder out) {
        out.i32(level.current()).i32(level.attainable()).i32(level.newest());
        out.list(level.waitingFor(), Codecs::writeString).list(level.certificateMismatches(), Codecs::writeString);
    }

    static FormatLevel readLevel(Decoder in) {
        return new FormatLevel(in.i32(), in.i32(), in.i32(), in.list(Decoder::string), in.list(Decoder::string));
    }

    static void writeTenure(Optional<Master.Tenure> tenure, Encoder out) {
        out.bool(tenure.isPresent());
        tenure.ifPresent(held -> out.string(held.member()).varint(held.token()));
    }

    static Optional<Master.Tenure> readTenure(Decoder in) {
        return in.bool() ? Optional.of(new Master.Tenure(in.string(), in.varint())) : Optional.empty();
    }

    static void writeCommand(LoggedCommand command, Encoder out) {
        out.varint(command.position()).string(command.machine()).bytes(command.command());
    }

    static LoggedCommand readCommand(Decoder in) {
        return new LoggedCommand(in.varint(), in.string(), in.bytes());
    }

    /** Release 1.0.0 lacks the last two states. They travel as {@code SERVING} with a detail, and again at the end. */
    static void writeStatus(GroupStatus status, Encoder out) {
        State state = status.state().compareTo(State.NO_MAJORITY) >= 0 ? State.SERVING : status.state();
        out.string(status.name()).u8(ProtocolNumbers.of(status.protocol())).u8(STATES.indexOf(state));
        out.string(status.detail()).string(status.leader()).varint(status.configuration());
        out.list(status.voters(), Codecs::writeString).list(status.learners(), Codecs::writeString);
        out.varint(status.decidedPosition()).varint(status.appliedPosition()).varint(status.firstKeptPosition());
        out.varint(status.snapshotPosition()).i64(status.checksum());
        writeMap(status.lag(), Codecs::writeNumber, out);
        out.u8(STATES.indexOf(status.state()));
    }

    static GroupStatus readStatus(Decoder in) {
        String name = in.string();
        Protocol protocol = ProtocolNumbers.read(in);
        State state = in.choice(STATES);
        String detail = in.string();
        String leader = in.string();
        long configuration = in.varint();
        List<String> voters = in.list(Decoder::string);
        List<String> learners = in.list(Decoder::string);
        long decided = in.varint();
        long applied = in.varint();
        long firstKept = in.varint();
        long snapshot = in.varint();
        long checksum = in.i64();
        Map<String, Long> lag = readMap(in, Decoder::varint);
        if (in.remaining() > 0) state = in.choice(STATES);
        return new GroupStatus(
                name,
                protocol,
                state,
                detail,
                leader,
                configuration,
                voters,
                learners,
                decided,
                applied,
                firstKept,
                snapshot,
                checksum,
                lag);
    }
}
