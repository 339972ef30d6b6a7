package io.hedgerow.internal.client.protocol;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Master;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.internal.consensus.ProtocolNumbers;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.internal.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** How the API's values travel between a client and a member. */
public final class Codecs {
    public static final List<RejectedException.Reason> REASONS = List.of(RejectedException.Reason.values());

    private static final List<Consistency> NAMED =
            List.of(Consistency.LINEARIZABLE, Consistency.STALE, Consistency.LEASE);

    private Codecs() {}

    public static void writeString(String text, Encoder out) {
        out.string(text);
    }

    public static void writeNumber(long number, Encoder out) {
        out.varint(number);
    }

    public static <V> void writeMap(Map<String, V> map, BiConsumer<V, Encoder> values, Encoder out) {
        out.list(map.entrySet(), (entry, into) -> values.accept(entry.getValue(), into.string(entry.getKey())));
    }

    public static <V> Map<String, V> readMap(Decoder in, Function<Decoder, V> values) {
        Map<String, V> map = new TreeMap<>();
        for (int left = in.length(); left > 0; left--) map.put(in.string(), values.apply(in));
        return Collections.unmodifiableMap(map);
    }

    public static GroupOptions readOptions(Decoder in) {
        try {
            return Definition.readOptions(in);
        } catch (IllegalArgumentException e) {
            throw new MalformedException("a group's options are impossible: " + e.getMessage());
        }
    }

    public static void writeConsistency(Consistency consistency, Encoder out) {
        int index = NAMED.indexOf(consistency);
        out.bool(index >= 0).varint(index >= 0 ? index : consistency.minimumPosition());
    }

    public static Consistency readConsistency(Decoder in) {
        if (in.bool()) return in.choice(NAMED);
        long position = in.varint();
        if (position < 0) throw new MalformedException("a position cannot be " + position);
        return Consistency.atLeast(position);
    }

    public static void writeEntry(SessionEntry entry, Encoder out) {
        ByteBuffer command = entry.command().duplicate();
        out.varint(entry.session())
                .varint(entry.sequence())
                .varint(entry.floor())
                .u8(entry.machine());
        out.varint(command.remaining()).raw(command, command.remaining());
    }

    public static SessionEntry readEntry(Decoder in) {
        return new SessionEntry(in.varint(), in.varint(), in.varint(), in.u8(), ByteBuffer.wrap(in.bytes()));
    }

    public static void writeResult(Result result, Encoder out) {
        out.varint(result.position()).bytes(result.reply());
    }

    public static Result readResult(Decoder in) {
        long position = in.varint();
        return new Result(in.bytes(), position);
    }

    public static void writeLevel(FormatLevel level, Encoder out) {
        out.i32(level.current()).i32(level.attainable()).i32(level.newest());
        out.list(level.waitingFor(), Codecs::writeString).list(level.certificateMismatches(), Codecs::writeString);
    }

    public static FormatLevel readLevel(Decoder in) {
        return new FormatLevel(in.i32(), in.i32(), in.i32(), in.list(Decoder::string), in.list(Decoder::string));
    }

    public static void writeTenure(Optional<Master.Tenure> tenure, Encoder out) {
        out.bool(tenure.isPresent());
        tenure.ifPresent(held -> out.string(held.member()).varint(held.token()));
    }

    public static Optional<Master.Tenure> readTenure(Decoder in) {
        return in.bool() ? Optional.of(new Master.Tenure(in.string(), in.varint())) : Optional.empty();
    }

    public static void writeCommand(LoggedCommand command, Encoder out) {
        out.varint(command.position()).string(command.machine()).bytes(command.command());
    }

    public static LoggedCommand readCommand(Decoder in) {
        return new LoggedCommand(in.varint(), in.string(), in.bytes());
    }

    /** The format level that a member or a client must know to understand the protocol's number. */
    public static int levelOf(Protocol protocol) {
        return ProtocolNumbers.of(protocol) <= ProtocolNumbers.of(Protocol.MENCIUS) ? Levels.FIRST : Levels.SECOND;
    }
}
