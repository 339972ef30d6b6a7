package io.hedgerow.sim.internal.run;

import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.ErrandHistory;
import io.hedgerow.sim.internal.check.Errands;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;

/** Which version of {@link Errands} each member runs, and the upgrades that move them on one at a time. */
final class ErrandReleases {
    private final CheckedCluster checked;
    private final Roster roster;
    private final ErrandHistory history;

    /** How many replicas the group has if it is placed, or 0. */
    private final int replicas;
    /** By the name of the node, so that a clone runs what its original does. Members that join later have the newest. */
    private final Map<String, Integer> versions = new TreeMap<>();

    /** By the name of the computer: the version of the machine that it made last. */
    private final Map<String, Integer> running = new TreeMap<>();

    ErrandReleases(CheckedCluster checked, Roster roster, ErrandHistory history, int first, int replicas) {
        this.checked = checked;
        this.roster = roster;
        this.history = history;
        this.replicas = replicas;
        for (SimulatedMember founder : roster.members()) versions.put(founder.name(), first);
        history.allHave(first);
        roster.onDeparture(() -> history.allHave(ofAll()));
        checked.quirks().excuseHalts(this::isLeftBehind);
    }

    Errands newMachine(SimulatedMember member) {
        int version = versions.getOrDefault(member.node().name(), Errands.NEWEST_VERSION);
        if (replicas > 0) history.allHave(ofAll()); // hosts join with the newest
        running.put(member.name(), version);
        return new Errands(
                version, roster.isFoundedAtNewestLevel(), (steps, step) -> history.applied(member.name(), steps, step));
    }

    /** The highest version that the group may agree on. */
    private int ofAll() {
        if (replicas > 0) return ofSomeFullSet();
        return roster.staying().stream()
                .mapToInt(member -> versions.getOrDefault(member.name(), Errands.NEWEST_VERSION))
                .min()
                .orElse(Errands.NEWEST_VERSION);
    }

    /** A placed group goes by its own members, which may be any that there have been. */
    private int ofSomeFullSet() {
        return checked.cluster().members().stream()
                .map(member -> versions.getOrDefault(member.name(), Errands.NEWEST_VERSION))
                .sorted(Comparator.reverseOrder())
                .skip(replicas - 1L)
                .findFirst()
                .orElse(Errands.NEWEST_VERSION);
    }

    /** A placed group cannot move to a member that is too old for it, so an upgrade that has begun is completed. */
    void complete() {
        if (replicas == 0) return;
        for (SimulatedMember member : roster.members()) {
            while (versions.getOrDefault(member.name(), Errands.NEWEST_VERSION) < ofAll())
                upgrade(member, Duration.ZERO);
        }
    }

    /** Restarts a member on the next version, and returns whether there is one. */
    boolean upgrade(SimulatedMember member, Duration downFor) {
        int version = versions.getOrDefault(member.name(), Errands.NEWEST_VERSION);
        if (version == Errands.NEWEST_VERSION) return false;
        versions.put(member.name(), version + 1);
        checked.cluster().note(member.name(), "gets version " + (version + 1) + " of the errands");
        roster.reviveAfter(downFor, member.kill());
        history.allHave(ofAll());
        return true;
    }

    /** A leaver, a clone or a placed group's newcomer may be older than the group. It then halts, as it should. */
    private boolean isLeftBehind(String member) {
        return running.getOrDefault(member, Errands.NEWEST_VERSION) < ofAll();
    }
}
