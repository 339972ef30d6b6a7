package io.hedgerow.internal.client.protocol;

import io.hedgerow.api.Member;
import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a member tells a client about itself and its cluster.
 *
 * @param clusterId zero until the node has a cluster
 * @param addresses the client ports of the members that it reaches, by name
 * @param newestLevel the highest format level that it knows, which tells what it may be asked
 */
public record Greeting(
        long clusterId,
        String name,
        int maxCommandBytes,
        List<Member> members,
        Map<String, String> addresses,
        int newestLevel) {
    public static final int MAGIC = 0x48475243;
    public static final int VERSION = 1;
    public static final Greeting NONE = new Greeting(0, "", 0, List.of(), Map.of(), Levels.FIRST);

    public static void writeRequest(Encoder out) {
        out.i32(MAGIC).varint(VERSION).i32(Levels.NEWEST).bool(false);
    }

    /** A direct caller chooses among a group's replicas itself, and is told nothing of the members. */
    public static void writeDirectRequest(Encoder out) {
        out.i32(MAGIC).varint(VERSION).i32(Levels.NEWEST).bool(true);
    }

    public static Greeting read(Decoder in) {
        long clusterId = in.i64();
        String name = in.string();
        int maxCommandBytes = in.i32();
        List<Member> members = in.list(MemberCodec::readBasics);
        Map<String, String> addresses = Codecs.readMap(in, Decoder::string);
        int level = in.remaining() == 0 ? Levels.FIRST : in.i32();
        return new Greeting(clusterId, name, maxCommandBytes, MemberCodec.readRest(members, in), addresses, level);
    }

    public void write(Encoder out) {
        out.i64(clusterId).string(name).i32(maxCommandBytes).list(members, MemberCodec::writeBasics);
        Codecs.writeMap(addresses, Codecs::writeString, out);
        out.i32(newestLevel);
        MemberCodec.writeRest(members, out);
    }

    /** Whether they are the same, however well each is reached. */
    public boolean hasSameMembersAs(Greeting other) {
        return seats().equals(other.seats());
    }

    private List<Member> seats() {
        return members.stream()
                .map(each -> new Member(
                        each.id(),
                        each.name(),
                        each.address(),
                        each.role(),
                        each.started(),
                        false,
                        Duration.ZERO,
                        each.zone()))
                .toList();
    }

    /** Whether the member reaches no majority of the voters, and no half of them together with a witness. */
    public boolean isCutOff() {
        Map<Long, Boolean> reachesVoter = new TreeMap<>();
        for (Member member : members) {
            if (member.role() == Member.Role.VOTER && member.started())
                reachesVoter.put(member.id(), member.reachable());
        }
        boolean witnessed = members.stream().anyMatch(each -> each.role() == Member.Role.WITNESS && each.reachable());
        if (witnessed && 2 * Collections.frequency(reachesVoter.values(), true) >= reachesVoter.size()) return false;
        return !Quorums.isQuorum(List.copyOf(reachesVoter.keySet()), id -> reachesVoter.getOrDefault(id, false));
    }
}
