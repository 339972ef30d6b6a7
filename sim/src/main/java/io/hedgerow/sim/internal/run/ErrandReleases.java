package io.hedgerow.sim.internal.run;

import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.ErrandHistory;
import io.hedgerow.sim.internal.check.Errands;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** Which version of {@link Errands} each member runs, and the upgrades that move them on one at a time. */
final class ErrandReleases {
    private final CheckedCluster checked;
    private final Roster roster;
    private final ErrandHistory history;
    /** By the name of the node, so that a clone runs what its original does. Members that join later have the newest. */
    private final Map<String, Integer> versions = new TreeMap<>();

    ErrandReleases(CheckedCluster checked, Roster roster, ErrandHistory history, int first) {
        this.checked = checked;
        this.roster = roster;
        this.history = history;
        for (SimulatedMember founder : roster.members()) versions.put(founder.name(), first);
        history.allHave(first);
    }

    Errands newMachine(SimulatedMember member) {
        int version = versions.getOrDefault(member.node().name(), Errands.NEWEST_VERSION);
        return new Errands(
                version, roster.isFoundedAtNewestLevel(), (steps, step) -> history.applied(member.name(), steps, step));
    }

    /** The highest version that the group may agree on. */
    int ofAll() {
        return roster.staying().stream()
                .mapToInt(member -> versions.getOrDefault(member.name(), Errands.NEWEST_VERSION))
                .min()
                .orElseThrow();
    }

    /** Restarts a member on the next version, and returns whether there is one. */
    boolean upgrade(SimulatedMember member, Duration downFor) {
        int version = versions.getOrDefault(member.name(), Errands.NEWEST_VERSION);
        if (version == Errands.NEWEST_VERSION) return false;
        versions.put(member.name(), version + 1);
        checked.cluster().note(member.name(), "gets version " + (version + 1) + " of the errands");
        roster.reviveAfter(downFor, member.kill());
        review();
        return true;
    }

    /** A member that is leaving, or a clone, may be left behind. It then halts, as it should. */
    void review() {
        int common = ofAll();
        history.allHave(common);
        for (SimulatedMember member : checked.cluster().members()) {
            boolean outsider = !roster.staying().contains(member);
            if (outsider && member.isRunning()) checked.quirks().excuseHalt(member.name());
        }
    }
}
