package io.hedgerow.internal.history;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What the directory keeps of where one group lives. A placed group goes from one <i>settled</i> plan to the next, and a
 * member that drops out keeps its replica until the group has reported that it has settled without it.
 *
 * @param version that of a placed group's plan; for any other group, how often its home has changed
 * @param settled the last version on which a placed group has settled
 * @param voters those of a placed group's plan, and none for any other group
 * @param newcomer the voter that the move under way brings in, or {@link Host#NOBODY}
 * @param leavers those that have a replica and are no longer in the plan
 * @param joined for each member that got its replica after the first plan, the version that gave it
 * @param weight how much of a member's room a replica takes; 1 for a small group
 */
public record Assignment(
        long version,
        long settled,
        List<Long> voters,
        long newcomer,
        List<Long> leavers,
        Map<Long, Long> joined,
        int weight) {
    public static final Assignment NONE = new Assignment(0, 0, List.of(), Host.NOBODY, List.of(), Map.of(), 1);

    public static Assignment first(List<Long> voters) {
        return new Assignment(1, 1, List.copyOf(voters), Host.NOBODY, List.of(), Map.of(), 1);
    }

    public static Assignment read(Decoder in) {
        long version = in.varint();
        long settled = in.varint();
        List<Long> voters = in.ids();
        long newcomer = in.i64();
        List<Long> leavers = in.ids();
        Map<Long, Long> joined = new HashMap<>();
        for (long member : in.ids()) joined.put(member, in.varint());
        return new Assignment(version, settled, voters, newcomer, leavers, Map.copyOf(joined), (int) in.varint());
    }

    public void write(Encoder out) {
        Map<Long, Long> inOrder = new TreeMap<>(joined);
        out.varint(version)
                .varint(settled)
                .ids(voters)
                .i64(newcomer)
                .ids(leavers)
                .ids(inOrder.keySet());
        inOrder.values().forEach(out::varint);
        out.varint(weight);
    }

    public boolean isSettled() {
        return settled == version;
    }

    public boolean holds(long member) {
        return voters.contains(member) || leavers.contains(member);
    }

    /** Everyone who has a replica. */
    public List<Long> holders() {
        return leavers.isEmpty()
                ? voters
                : Stream.concat(voters.stream(), leavers.stream()).toList();
    }

    /** The voters of the last settled plan. */
    public List<Long> settledVoters() {
        return isSettled()
                ? voters
                : holders().stream()
                        .filter(member -> joinedAt(member) <= settled)
                        .toList();
    }

    public long joinedAt(long member) {
        return joined.getOrDefault(member, 0L);
    }

    /**
     * The next plan. A leaver that it takes back still has its replica, and so keeps its standing.
     *
     * @param from the voter whose place is taken, or {@link Host#NOBODY} for a group that has too few
     */
    public Assignment moving(long from, long to) {
        List<Long> next = new ArrayList<>(voters);
        if (from == Host.NOBODY) next.add(to);
        else next.set(next.indexOf(from), to);
        Map<Long, Long> since = new HashMap<>(joined);
        if (!holds(to)) since.put(to, version + 1);
        List<Long> left =
                holders().stream().filter(member -> !next.contains(member)).toList();
        return new Assignment(version + 1, settled, List.copyOf(next), to, left, Map.copyOf(since), weight);
    }

    public Assignment asSettled() {
        Map<Long, Long> since = new HashMap<>(joined);
        since.keySet().retainAll(voters);
        return new Assignment(version, version, voters, Host.NOBODY, List.of(), Map.copyOf(since), weight);
    }

    /** For a group that is not placed, whose plan follows from its home and the list of members. */
    public Assignment rehomed() {
        return new Assignment(version + 1, version + 1, voters, newcomer, leavers, joined, weight);
    }

    public Assignment weighing(int next) {
        return new Assignment(version, settled, voters, newcomer, leavers, joined, next);
    }
}
