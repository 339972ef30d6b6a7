package io.hedgerow.sim.internal.run;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Protocol;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Layout;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The calls that change groups while they serve. Nobody waits for them or repeats them, so they race with everything. */
final class Steering {
    private static final int MAX_GROUPS = 4;

    private final CheckedCluster checked;
    private final Roster roster;
    private final Groups groups;
    private final Settings settings;
    private final List<Protocol> protocols;
    private final Consumer<String> count;
    private final Dice dice;
    private final boolean changesGroups;
    private boolean stopped;

    Steering(
            CheckedCluster checked,
            Roster roster,
            Groups groups,
            Settings settings,
            List<Protocol> protocols,
            Consumer<String> count) {
        this.checked = checked;
        this.roster = roster;
        this.groups = groups;
        this.settings = settings;
        this.protocols = protocols;
        this.count = count;
        dice = new Dice(checked.cluster().random("steering"));
        changesGroups = dice.percent(30);
        boolean placed = settings.layout().kind() == Layout.Kind.PLACED;
        for (int left = changesGroups || placed || dice.percent(15) ? dice.between(1, 3) : 1; left > 0; left--)
            groups.add(settings.latency());
    }

    void start() {
        checked.cluster().schedule(dice.millis(50, 3_000), () -> {
            if (stopped) return;
            withAnyHandle(this::steer);
            start();
        });
    }

    void stop() {
        stopped = true;
    }

    /** Asks a random member to take a snapshot. */
    void snapshotNow() {
        withAnyHandle((member, group) -> call(member, "snapshot", group.name(), group.snapshot()));
    }

    /** Asks for a change of leader. */
    void transferNow() {
        String target = dice.pick(roster.holders()).name();
        withAnyHandle((member, group) ->
                call(member, "transfer", group.name() + " to " + target, group.transferLeadership(target)));
    }

    /** Asks for a new epoch, if the run has several protocols to switch between. */
    void switchNow() {
        if (protocols.size() == 1) return;
        Protocol next = dice.pick(protocols);
        withAnyHandle((member, group) -> switchTo(next, member, group));
    }

    /** Has the member submit a command to each group, and read it. */
    void writeAndReadOn(SimulatedMember member) {
        if (member.isFrozen() || !roster.members().contains(member)) return;
        for (String name : groups.names()) {
            groups.handle(member, name).ifPresent(group -> {
                checked.submit(member, group, 0);
                checked.query(member, group, Consistency.LINEARIZABLE);
            });
        }
    }

    private void withAnyHandle(BiConsumer<SimulatedMember, Group> action) {
        SimulatedMember member = dice.pick(roster.members());
        groups.handle(member, dice.pick(groups.names())).ifPresent(group -> action.accept(member, group));
    }

    private void steer(SimulatedMember member, Group group) {
        String target = dice.pick(roster.holders()).name();
        if (protocols.size() > 1 && dice.percent(60)) {
            switchTo(dice.pick(protocols), member, group);
        } else if (changesGroups && dice.percent(50)) {
            createOrDelete(member, group.name());
        } else if (groups.hasMaster(group.name()) && dice.percent(50)) {
            call(
                    member,
                    "hand_over",
                    group.name() + " to " + target,
                    group.master().handOver(target));
        } else if (dice.percent(50)) {
            call(member, "transfer", group.name() + " to " + target, group.transferLeadership(target));
        } else {
            call(member, "snapshot", group.name(), group.snapshot());
        }
    }

    /** It is asked for even where the group's quorum or the format level rules it out, and must then be refused. */
    private void switchTo(Protocol next, SimulatedMember member, Group group) {
        String what = group.name() + " to " + next;
        boolean breaksQuorum =
                groups.options(group.name()).commitQuorum() > 0 && !Layout.WITH_COMMIT_QUORUM.contains(next);
        Cluster admin = member.node().cluster();
        CompletableFuture<?> switched = group.switchProtocol(next);
        call(member, "switch", what, switched);
        switched.thenRun(() -> {
            if (breaksQuorum) broken(Violation.Promise.REAL_QUORUMS, "in spite of its commit quorum", what);
            if (!settings.layout().upgrades() || Layout.OF_FIRST_LEVEL.contains(next)) return;
            admin.freshMembers().thenCompose(fresh -> admin.formatLevel()).thenAccept(level -> {
                if (level.current() == Levels.FIRST) broken(Violation.Promise.LEVELS, "at the first level", what);
            });
        });
    }

    private void broken(Violation.Promise promise, String though, String what) {
        checked.report(new Violation(promise, though + ", there is a switch of " + what));
    }

    private void createOrDelete(SimulatedMember member, String name) {
        int live = groups.names().size();
        if (live == 1 || (live < MAX_GROUPS && dice.percent(50))) {
            groups.add(settings.latency());
        } else {
            groups.retire(name);
            call(member, "delete_group", name, member.node().deleteGroup(name));
        }
    }

    private void call(SimulatedMember member, String kind, String detail, CompletableFuture<?> future) {
        checked.watch(member, kind + " " + detail, future).thenRun(() -> count.accept("admin." + kind));
    }
}
