package io.hedgerow.sim.internal.run.setup;

import io.hedgerow.api.Protocol;
import io.hedgerow.sim.ClusterBuilder;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Where a run's groups live, and which quorums they use. It knows what each choice promises, so that the run neither
 * demands more nor settles for less.
 *
 * @param founders those that vote; a witness comes on top
 * @param zones dealt out in turn to the members, if there are any
 * @param replicas of each placed group, or 0
 * @param commitQuorum of those groups that have one, or 0
 * @param upgrades whether the cluster begins at the first format level, which has none of these features
 */
public record Layout(
        Kind kind, int founders, int hosts, List<String> zones, int replicas, int commitQuorum, boolean upgrades) {
    public static final String WITNESS = "wit";

    /** The fewest voters that a home may have. */
    public static final int HOME_VOTERS = 3;

    public static final Set<Protocol> OF_FIRST_LEVEL =
            EnumSet.of(Protocol.QUEPAXA, Protocol.MULTI_PAXOS, Protocol.RAFT, Protocol.MENCIUS);
    public static final Set<Protocol> WITH_COMMIT_QUORUM =
            EnumSet.of(Protocol.QUEPAXA, Protocol.MULTI_PAXOS, Protocol.RAFT);

    private static final List<Integer> SIZES = List.of(1, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 5, 5, 5, 5, 5, 7);

    /** The feature that a run is about. */
    public enum Kind {
        /** Every group is on every member, and decides by majorities. */
        PLAIN,
        COMMIT_QUORUMS,
        WITNESSED,
        /** The voters of a group are those of one zone, and the others learn. */
        HOMES,
        /** There are hosts, and most groups are on only some members. */
        PLACED
    }

    public static Layout draw(Dice dice, List<Protocol> protocols) {
        int lot = dice.between(0, 99);
        if (lot < 20) return placed(dice);
        if (lot < 28) return homes(dice);
        if (lot < 40 && !protocols.equals(List.of(Protocol.EPAXOS)))
            return new Layout(Kind.WITNESSED, dice.pick(List.of(2, 2, 2, 2, 4, 4)), 0, List.of(), 0, 0, false);
        if (lot >= 40 && lot < 48 && !Collections.disjoint(protocols, WITH_COMMIT_QUORUM)) {
            int founders = dice.pick(List.of(4, 4, 5, 5, 5, 6));
            return new Layout(Kind.COMMIT_QUORUMS, founders, 0, List.of(), 0, dice.percent(75) ? 2 : 3, false);
        }
        boolean upgrades = dice.percent(25) && !Collections.disjoint(protocols, OF_FIRST_LEVEL);
        return new Layout(Kind.PLAIN, dice.pick(SIZES), 0, List.of(), 0, 0, upgrades);
    }

    private static Layout placed(Dice dice) {
        if (dice.percent(10)) return new Layout(Kind.PLACED, 3, 3, List.of(), 5, 0, false);
        if (dice.percent(20)) return new Layout(Kind.PLACED, 3, dice.between(3, 4), List.of("x", "y"), 3, 0, false);
        List<String> zones = dice.percent(50) ? List.of() : List.of("x", "y", "z");
        int founders = dice.pick(List.of(1, 3, 3, 3, 3, 3));
        return new Layout(Kind.PLACED, founders, dice.between(4, 5) - founders, zones, 3, 0, false);
    }

    private static Layout homes(Dice dice) {
        return dice.percent(50)
                ? new Layout(Kind.HOMES, 6, 0, List.of("x", "y"), 0, 0, false)
                : new Layout(Kind.HOMES, dice.between(4, 5), 0, List.of("x", "x", "x", "y", "y"), 0, 0, false);
    }

    void applyTo(ClusterBuilder builder) {
        builder.members(founders).zones(zones.toArray(String[]::new));
        if (kind == Kind.WITNESSED) builder.witness(WITNESS);
    }

    /** The zones that begin with enough members to be a group's home. */
    public List<String> homes() {
        if (zones.isEmpty()) return List.of();
        List<String> dealt = IntStream.range(0, founders + hosts)
                .mapToObj(member -> zones.get(member % zones.size()))
                .toList();
        return dealt.stream()
                .distinct()
                .filter(zone -> Collections.frequency(dealt, zone) >= HOME_VOTERS)
                .toList();
    }

    /** Those of the protocols with which a group can be created at any time of the run. */
    public List<Protocol> usable(List<Protocol> protocols) {
        return protocols.stream()
                .filter(protocol -> !upgrades || OF_FIRST_LEVEL.contains(protocol))
                .filter(protocol -> kind != Kind.WITNESSED || protocol != Protocol.EPAXOS)
                .toList();
    }

    /** How many members may be down, whichever they are, with every group sure to go on. It leaves a witness aside. */
    public int tolerated(int voters) {
        int minority = (voters - 1) / 2;
        return switch (kind) {
            case PLAIN, WITNESSED -> minority;
            case COMMIT_QUORUMS -> Math.min(minority, commitQuorum - 1);
            case HOMES -> Math.min(minority, (HOME_VOTERS - 1) / 2);
            case PLACED -> Math.min(minority, (replicas - 1) / 2);
        };
    }
}
