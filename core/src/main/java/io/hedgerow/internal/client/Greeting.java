package io.hedgerow.internal.client;

import io.hedgerow.api.Member;
import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import java.time.Duration;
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
record Greeting(
        long clusterId,
        String name,
        int maxCommandBytes,
        List<Member> members,
        Map<String, String> addresses,
        int newestLevel) {
    static final int MAGIC = 0x48475243;
    static final int VERSION = 1;
    static final Greeting NONE = new Greeting(0, "", 0, List.of(), Map.of(), Levels.FIRST);

    static void writeRequest(Encoder out) {
        out.i32(MAGIC).varint(VERSION);
    }

    static Greeting read(Decoder in) {
        return new Greeting(
                in.i64(),
                in.string(),
                in.i32(),
                in.list(Codecs::readMember),
                Codecs.readMap(in, Decoder::string),
                in.remaining() == 0 ? Levels.FIRST : in.i32());
    }

    void write(Encoder out) {
        out.i64(clusterId).string(name).i32(maxCommandBytes).list(members, Codecs::writeMember);
        Codecs.writeMap(addresses, Codecs::writeString, out);
        out.i32(newestLevel);
    }

    /** Whether they are the same, however well each is reached. */
    boolean hasSameMembersAs(Greeting other) {
        return seats().equals(other.seats());
    }

    private List<Member> seats() {
        return members.stream()
                .map(each -> new Member(
                        each.id(), each.name(), each.address(), each.role(), each.started(), false, Duration.ZERO))
                .toList();
    }

    /** Whether the member reaches no majority of the voters. */
    boolean isCutOff() {
        Map<Long, Boolean> reachesVoter = new TreeMap<>();
        for (Member member : members) {
            if (member.role() == Member.Role.VOTER && member.started())
                reachesVoter.put(member.id(), member.reachable());
        }
        return !Quorums.isQuorum(List.copyOf(reachesVoter.keySet()), id -> reachesVoter.getOrDefault(id, false));
    }
}
