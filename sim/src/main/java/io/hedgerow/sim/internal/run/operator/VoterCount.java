package io.hedgerow.sim.internal.run.operator;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Member;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.util.List;

/**
 * Checks, while a job is in hand, that writes never rest on fewer disks than the list of members shows. A voter that
 * the job adds is listed while it still copies the state, so no more are demanded than there were before.
 */
final class VoterCount {
    private final CheckedCluster checked;
    private final Roster roster;
    private final Groups groups;
    private final Dice dice;
    private int job;
    private int votersBefore;

    VoterCount(CheckedCluster checked, Roster roster, Groups groups, Dice dice) {
        this.checked = checked;
        this.roster = roster;
        this.groups = groups;
        this.dice = dice;
    }

    void begin() {
        job++;
        votersBefore = roster.voters().size();
    }

    void end() {
        job++;
        votersBefore = 0;
    }

    /** The barrier makes the status current, and the list is read after it, so a removal shows there first. */
    void sample() {
        if (votersBefore == 0 || !dice.percent(30)) return;
        int during = job;
        SimulatedMember member = dice.pick(roster.staying());
        String name = dice.pick(groups.names());
        // The list of members says nothing of these, and they are counted elsewhere.
        if (groups.isPlaced(name) || !roster.layout().homes().isEmpty()) return;
        groups.handle(member, name).ifPresent(group -> {
            Cluster admin = member.node().cluster();
            group.barrier(Consistency.LINEARIZABLE)
                    .thenCompose(position -> group.status())
                    .thenAccept(status -> admin.freshMembers().thenAccept(listed -> {
                        if (job == during) compare(status, listed);
                    }));
        });
    }

    private void compare(GroupStatus status, List<Member> listed) {
        List<String> shown = listed.stream()
                .filter(member -> member.started() && member.role() == Member.Role.VOTER)
                .map(Member::name)
                .toList();
        if (status.state() != GroupStatus.State.SERVING && status.state() != GroupStatus.State.NO_MAJORITY) return;
        if (status.voters().size() >= Math.min(votersBefore, shown.size())) return;
        String what = "the voters of " + status.name() + " are " + status.voters() + ", but the list shows " + shown;
        checked.report(new Violation(Violation.Promise.TRUE_MEMBERS, what));
    }
}
