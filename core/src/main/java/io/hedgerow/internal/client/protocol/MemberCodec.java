package io.hedgerow.internal.client.protocol;

import io.hedgerow.api.Member;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * How members travel. Release 1.0.0 knows neither zones nor the later roles, so the basics show those roles as learners,
 * and the rest follows at the end: in a greeting, where that release does not look, and in replies to later ones.
 */
public final class MemberCodec {
    public static final List<Member.Role> ROLES = List.of(Member.Role.values());

    private MemberCodec() {}

    public static void write(Member member, int callersLevel, Encoder out) {
        writeBasics(member, out);
        if (callersLevel > Levels.FIRST) writeRest(List.of(member), out);
    }

    public static Member read(Decoder in) {
        return readRest(List.of(readBasics(in)), in).get(0);
    }

    public static void writeAll(List<Member> members, int callersLevel, Encoder out) {
        out.list(members, MemberCodec::writeBasics);
        if (callersLevel > Levels.FIRST) writeRest(members, out);
    }

    public static List<Member> readAll(Decoder in) {
        return readRest(in.list(MemberCodec::readBasics), in);
    }

    /** The format level that a member must know to understand the role. */
    public static int levelOf(Member.Role role) {
        return role == Member.Role.VOTER || role == Member.Role.LEARNER ? Levels.FIRST : Levels.SECOND;
    }

    static void writeBasics(Member member, Encoder out) {
        Member.Role role = levelOf(member.role()) == Levels.FIRST ? member.role() : Member.Role.LEARNER;
        out.i64(member.id()).string(member.name()).string(member.address()).u8(ROLES.indexOf(role));
        out.bool(member.started())
                .bool(member.reachable())
                .varint(member.roundTrip().toNanos());
    }

    static Member readBasics(Decoder in) {
        return new Member(
                in.i64(),
                in.string(),
                in.string(),
                in.choice(ROLES),
                in.bool(),
                in.bool(),
                Duration.ofNanos(in.varint()),
                "");
    }

    static void writeRest(List<Member> members, Encoder out) {
        for (Member member : members) out.u8(ROLES.indexOf(member.role())).string(member.zone());
    }

    static List<Member> readRest(List<Member> basics, Decoder in) {
        if (in.remaining() == 0) return basics;
        List<Member> members = new ArrayList<>();
        for (Member each : basics) {
            members.add(new Member(
                    each.id(),
                    each.name(),
                    each.address(),
                    in.choice(ROLES),
                    each.started(),
                    each.reachable(),
                    each.roundTrip(),
                    in.string()));
        }
        return List.copyOf(members);
    }
}
