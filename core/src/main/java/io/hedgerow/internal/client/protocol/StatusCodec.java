package io.hedgerow.internal.client.protocol;

import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Placement;
import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.ProtocolNumbers;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import java.util.List;
import java.util.Map;

/** How a group's status and its placement travel. */
public final class StatusCodec {
    private static final List<GroupStatus.State> STATES = List.of(GroupStatus.State.values());
    private static final List<Placement.State> PLACEMENT_STATES = List.of(Placement.State.values());

    private StatusCodec() {}

    /**
     * Release 1.0.0 gets the fields up to the lag. It lacks the last two states, which it is shown as {@code SERVING} with a
     * detail.
     */
    public static void write(GroupStatus status, int callersLevel, Encoder out) {
        boolean known = status.state().compareTo(GroupStatus.State.NO_MAJORITY) < 0;
        out.string(status.name()).u8(ProtocolNumbers.of(status.protocol()));
        out.u8(STATES.indexOf(known ? status.state() : GroupStatus.State.SERVING));
        out.string(status.detail()).string(status.leader()).varint(status.configuration());
        out.list(status.voters(), Codecs::writeString).list(status.learners(), Codecs::writeString);
        out.varint(status.decidedPosition()).varint(status.appliedPosition()).varint(status.firstKeptPosition());
        out.varint(status.snapshotPosition()).i64(status.checksum());
        Codecs.writeMap(status.lag(), Codecs::writeNumber, out);
        if (callersLevel <= Levels.FIRST) return;
        out.u8(STATES.indexOf(status.state())).string(status.member()).i32(status.replicas());
        out.string(status.home()).string(status.witness()).bool(status.witnessIdle());
    }

    public static GroupStatus read(Decoder in) {
        String name = in.string();
        Protocol protocol = ProtocolNumbers.read(in);
        GroupStatus.State state = in.choice(STATES);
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
        Map<String, Long> lag = Codecs.readMap(in, Decoder::varint);
        boolean more = in.remaining() > 0;
        return new GroupStatus(
                name,
                protocol,
                more ? in.choice(STATES) : state,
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
                lag,
                more ? in.string() : "",
                more ? in.i32() : 0,
                more ? in.string() : "",
                more ? in.string() : "",
                more && in.bool());
    }

    public static void writePlacement(Placement placement, Encoder out) {
        out.string(placement.group()).i32(placement.replicas()).string(placement.home());
        out.u8(PLACEMENT_STATES.indexOf(placement.state())).string(placement.detail());
        out.list(placement.voters(), Codecs::writeString).list(placement.learners(), Codecs::writeString);
        out.list(placement.joining(), Codecs::writeString).list(placement.leaving(), Codecs::writeString);
        out.list(placement.absent(), Codecs::writeString);
    }

    public static Placement readPlacement(Decoder in) {
        return new Placement(
                in.string(),
                in.i32(),
                in.string(),
                in.choice(PLACEMENT_STATES),
                in.string(),
                in.list(Decoder::string),
                in.list(Decoder::string),
                in.list(Decoder::string),
                in.list(Decoder::string),
                in.list(Decoder::string));
    }
}
